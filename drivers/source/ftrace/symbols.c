// SPDX-License-Identifier: MIT
/* Finds the kernel addresses in samples, and puts the names of their functions in the recording. */
#include <string.h>

#include "core/ftrace/entry.h"
#include "core/lib/clock.h"
#include "core/lib/message.h"
#include "core/pipe/loop.h"
#include "core/pipe/plan.h"
#include "core/pipe/run.h"
#include "core/pipe/window.h"
#include "drivers/kernel/file.h"
#include "drivers/source/ftrace/symbols.h"
#include "drivers/source/ftrace/symtab.h"
#include "drivers/source/sources.h"

/*
 * Between flushes, a pass waits this many times the CPU time of the one before. The wait is short
 * while a power cut would leave more than one address in MANY_MISSES without its name.
 */
#define PATIENCE       200
#define SHORT_PATIENCE 10
#define MANY_MISSES    8

/* In a mask of fields. The first field is common_type, which is never a function. */
#define FIELDS_KNOWN BIT(0)

/* What the kernel's tracepoints call the fields that they print with %ps or %pS. */
static const char function_names[] = "ip\0parent_ip\0func\0function\0fn\0call_site\0callsite\0"
				     "caller\0caller_ip\0callback\0handler\0location\0shrink\0"
				     "ret_ip\0__probe_ip\0__probe_func\0__probe_ret_ip\0";

static u64 function_fields[CONFIG_MAX_EVENTS];
static struct ftrace_reader reader;
static u64 lookups, misses; /* since the last pass */
static u64 pass_time, pass_cost;
static u32 modules_hash;

static void send(struct symbol *symbol)
{
	const char *name = symtab_name(symbol);

	if (plan.recording && name[0])
		emit_note(NOTE_SYMBOL, symbol->address, symbol->size, name, strlen(name));
	symbol->sent = true;
}

static void resolve(void)
{
	u64 begun = clock_read(CLOCK_THREAD_CPUTIME_ID);
	int error = symtab_resolve(send);

	pass_cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - begun;
	pass_time = clock_read(CLOCK_MONOTONIC);
	lookups = misses = 0;
	if (error != -EPERM && error != -ENOENT)
		return;
	symbols_disabled = true;
	say("kernel functions get no names: /proc/kallsyms %s",
	    error == -EPERM ?
		    "hides its addresses\nrun as root, with kernel.kptr_restrict below 2" :
		    "is missing\nit needs /proc and CONFIG_KALLSYMS");
}

static void want(u64 address)
{
	struct symbol *symbol = symtab_find(address);

	lookups++;
	if (symbol) {
		if (!symbol->sent)
			send(symbol);
		return;
	}
	/* A field may hold a null or a user's address; a 64-bit kernel has the upper half. */
	if (!address || address == NEVER || (address >> 32 && !(address >> 63)))
		return;
	misses++;
	if (symtab_want(address))
		resolve();
}

static void want_chain(struct words chain)
{
	bool in_kernel = false, leaf = true;

	for (const u64 *at = chain.at; at < chain.at + chain.nr; at++) {
		if (*at >= PERF_CONTEXT_MAX) {
			in_kernel = *at == PERF_CONTEXT_KERNEL;
		} else if (in_kernel) {
			/* After a call that never returns, the next function starts. */
			want(*at - !leaf);
			leaf = false;
		} else {
			break;
		}
	}
}

static u64 find_function_fields(const struct tracepoint *tracepoint)
{
	u64 mask = FIELDS_KNOWN;

	for (unsigned int i = 0; i < tracepoint->nr_fields; i++)
		for (const char *name = function_names; *name; name += strlen(name) + 1)
			if (tracepoint->fields[i].kind == TRACEPOINT_NUMBER &&
			    !strcmp(tracepoint->fields[i].name, name))
				mask |= BIT(i);
	return mask;
}

static void want_fields(const struct record *sample)
{
	const struct tracepoint *tracepoint = sample->layout->tracepoint;
	u64 *known = &function_fields[sample->layout->event];
	struct ftrace_entry entry;

	if (!*known)
		*known = find_function_fields(tracepoint);
	for (u64 mask = *known & ~FIELDS_KNOWN; mask; mask &= mask - 1)
		want(tracepoint_number(&tracepoint->fields[__builtin_ctzll(mask)],
				       sample->sample.raw));

	if (IS_ENABLED(CONFIG_FTRACE) && *known == FIELDS_KNOWN &&
	    ftrace_read(&reader, sample->event, &sample->sample, &entry))
		for (unsigned int i = 0; i < entry.nr_callers; i++)
			want(ftrace_caller(&entry, i));
}

void symbols_want(const struct record *sample)
{
	if (symbols_disabled)
		return;
	if ((sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
	    sample->sample.ip)
		want(sample->sample.ip);
	want_chain(sample->sample.chain);
	if (IS_ENABLED(CONFIG_TRACEPOINTS) && sample->layout->tracepoint)
		want_fields(sample);
}

void symbols_print(struct buf *text, u64 address)
{
	const struct symbol *symbol = symtab_find(address);
	const char *name;

	if (!symbol && !symbols_disabled) {
		want(address);
		if (symtab_has_batch())
			resolve();
		symbol = symtab_find(address);
	}
	name = symbol ? symtab_name(symbol) : "";
	if (name[0])
		buf_printf(text, "%.*s", (int)strcspn(name, "\t"), name);
	else
		buf_printf(text, "0x%llx", address);
}

/* A line has the name, then counts that change, then the address. */
static int hash_module(void *context, const char *line)
{
	const char *address = strstr(line, " 0x");
	u32 *hash = context;

	for (; *line && *line != ' '; line++)
		*hash = *hash * 31 + *line;
	for (; address && *address; address++)
		*hash = *hash * 31 + *address;
	return 0;
}

static void begin_segment(void)
{
	u32 hash = 0;

	if (symbols_disabled)
		return;
	/* A module may now lie where another was. */
	file_each_line(hash_module, &hash, "/proc/modules");
	if (hash != modules_hash)
		symtab_forget();
	modules_hash = hash;
	symtab_clear_sent();
}

static void settle(bool last)
{
	u64 patience = misses * MANY_MISSES > lookups ? SHORT_PATIENCE : PATIENCE;

	/*
	 * A pass would lose events now. The names then come in a later segment, which outlives this
	 * one unless only windows are stored.
	 */
	if (loop.lanes_behind && !(IS_ENABLED(CONFIG_TRIGGERS) && last && window.in_use))
		return;
	if (symtab_has_batch() &&
	    (last || clock_read(CLOCK_MONOTONIC) - pass_time >= pass_cost * patience))
		resolve();
}

const struct source symbols_source = {
	.begin_segment = begin_segment,
	.annotate = symbols_want,
	.settle = settle,
};
