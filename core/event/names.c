// SPDX-License-Identifier: MIT
#include <string.h>
#include <strings.h>

#include "core/event/names.h"
#include "core/lib/scan.h"

static const char hardware[] =
	"cycles|cpu-cycles instructions cache-references cache-misses "
	"branches|branch-instructions branch-misses bus-cycles "
	"stalled-cycles-frontend|idle-cycles-frontend stalled-cycles-backend|idle-cycles-backend "
	"ref-cycles";

static const char software[] =
	"cpu-clock task-clock page-faults|faults context-switches|cs cpu-migrations|migrations "
	"minor-faults major-faults alignment-faults emulation-faults dummy bpf-output "
	"cgroup-switches";

/* A cache event's config has one byte each for the cache, the operation and the result. */
static const char caches[] =
	"L1-dcache|l1-d|l1d|l1-data L1-icache|l1-i|l1i|l1-instruction LLC|l2 "
	"dTLB|d-tlb|data-tlb iTLB|i-tlb|instruction-tlb branch|bpu|btb|bpc node";
static const char accesses[] = "loads|read stores|write prefetches";
static const char operations[] = "load|read store|write prefetch";
static const char results[] = "refs|access misses|miss";

#define NR_CACHES	7
#define NR_OPERATIONS	3
#define OPERATION_SHIFT 8
#define RESULT_SHIFT	16

int words_find(const char *list, const char *word, size_t length)
{
	for (int number = 0;; number += *list++ == ' ') {
		size_t size = strcspn(list, " |");

		if (size == length && !strncasecmp(list, word, length))
			return number;
		list += size;
		if (!*list)
			return -ENOENT;
	}
}

bool words_get(const char *list, u64 number, struct buf *word)
{
	for (; number; number--, list++) {
		list = strchr(list, ' ');
		if (!list)
			return false;
	}
	buf_add(word, list, strcspn(list, " |"));
	return true;
}

bool event_find_generic(const char *name, size_t length, struct perf_event_attr *attr)
{
	u32 type = PERF_TYPE_HARDWARE;
	int number = words_find(hardware, name, length);

	if (number < 0) {
		type = PERF_TYPE_SOFTWARE;
		number = words_find(software, name, length);
	}
	if (number < 0)
		return false;
	attr->type = type;
	attr->config = number;
	return true;
}

/* Takes the word after a dash, if it is in @list. */
static int take_part(const char **cursor, const char *list)
{
	size_t length;
	int number;

	if (**cursor != '-')
		return -ENOENT;
	length = strcspn(*cursor + 1, "-");
	number = words_find(list, *cursor + 1, length);
	if (number >= 0)
		*cursor += 1 + length;
	return number;
}

bool event_find_cache(const char *name, struct perf_event_attr *attr)
{
	size_t length = strcspn(name, "-");
	int cache = words_find(caches, name, length);
	int operation, result;

	if (cache < 0 && name[length]) {
		length += 1 + strcspn(name + length + 1, "-");
		cache = words_find(caches, name, length);
	}
	name += length;
	operation = take_part(&name, operations);
	if (operation < 0)
		operation = take_part(&name, accesses);
	result = take_part(&name, results);
	if (cache < 0 || *name)
		return false;
	attr->type = PERF_TYPE_HW_CACHE;
	attr->config = cache | max(operation, 0) << OPERATION_SHIFT |
		       max(result, 0) << RESULT_SHIFT;
	return true;
}

bool event_find_raw(const char *name, struct perf_event_attr *attr)
{
	u64 config;

	if (!scan_literal(&name, "r"))
		return false;
	scan_literal(&name, "0x");
	if (!scan_number(&name, 16, &config) || *name)
		return false;
	attr->type = PERF_TYPE_RAW;
	attr->config = config;
	return true;
}

static bool cache_name(u64 config, struct buf *name)
{
	u8 operation = config >> OPERATION_SHIFT;
	u64 missed = config >> RESULT_SHIFT;

	if (operation >= NR_OPERATIONS || missed > 1 || !words_get(caches, (u8)config, name))
		return false;
	buf_putc(name, '-');
	words_get(missed ? operations : accesses, operation, name);
	buf_puts(name, missed ? "-misses" : "");
	return true;
}

bool event_generic_name(u32 type, u64 config, struct buf *name)
{
	if (type == PERF_TYPE_HW_CACHE)
		return cache_name(config, name);
	if (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_SOFTWARE)
		return false;
	return words_get(type == PERF_TYPE_HARDWARE ? hardware : software, config, name);
}

int event_each_generic(int (*visit)(void *context, const char *name, u32 type, u64 config),
		       void *context)
{
	BUF(name, EVENT_NAME_MAX);
	int result = 0;

	for (u32 type = PERF_TYPE_HARDWARE; type <= PERF_TYPE_SOFTWARE; type++) {
		for (u64 config = 0; !result && event_generic_name(type, config, &name); config++) {
			result = visit(context, name.text, type, config);
			buf_cut(&name, 0);
		}
	}
	for (unsigned int i = 0; !result && i < NR_CACHES * NR_OPERATIONS * 2; i++) {
		u64 config = i / 2 / NR_OPERATIONS | i / 2 % NR_OPERATIONS << OPERATION_SHIFT |
			     i % 2 << RESULT_SHIFT;

		cache_name(config, &name);
		result = visit(context, name.text, PERF_TYPE_HW_CACHE, config);
		buf_cut(&name, 0);
	}
	return result;
}
