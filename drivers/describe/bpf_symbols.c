// SPDX-License-Identifier: MIT
/*
 * The names of code that the kernel makes at run time: BPF programs and trampolines. A segment gets
 * the KSYMBOL records that its samples need. The programs that were loaded before the run come from
 * bpf(2), which is asked only by a system-wide recording, as it takes CAP_SYS_ADMIN.
 */
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "drivers/describe/context.h"
#include "drivers/describe/describers.h"
#include "drivers/describe/record_cache.h"
#include "drivers/describe/warnings.h"
#include "drivers/plan.h"

#define CACHE_BYTES	   (32 * KIB)
#define KSYMBOL_TYPE_BPF   1
#define KSYMBOL_UNREGISTER 1
#define KSYMBOL_NAME_MAX   48

enum {
	BPF_PROG_GET_NEXT_ID = 11,
	BPF_PROG_GET_FD_BY_ID = 13,
	BPF_OBJ_GET_INFO_BY_FD = 15
};

#define BPF_MAX_FUNCTIONS 256
#define BPF_TAG_SIZE	  8
#define BPF_NAME_SIZE	  16

/* The start of the kernel's bpf_prog_info, as of Linux 4.18. */
struct program_info {
	u32 type, id;
	u8 tag[BPF_TAG_SIZE];
	u64 unused[6];
	char name[BPF_NAME_SIZE];
	u64 unused_too[3];
	u32 nr_addresses, nr_lengths;
	u64 addresses, lengths;
};

static u64 storage[CACHE_BYTES / sizeof(u64)];
static struct record_cache symbols;
/* All that was ever cached lies in here, and the kernel's own code mostly does not. */
static u64 lowest, highest;

static void cache_symbol(const struct ksymbol_body *symbol, u32 size)
{
	bool had_room = !symbols.evicted;

	cache_put(&symbols, symbol->address, symbol->length,
		  (struct bytes){ (const u8 *)symbol, size });
	lowest = lowest ? min(lowest, symbol->address) : symbol->address;
	highest = max(highest, symbol->address + symbol->length);
	if (had_room && symbols.evicted)
		warning_add("there are too many BPF programs to name them all");
}

void ksymbols_observe(const struct record *record)
{
	const struct ksymbol_body *symbol = (const void *)record->body.at;

	if (record->type != PERF_RECORD_KSYMBOL || record->body.size < sizeof(*symbol) ||
	    !symbols.words)
		return;
	if (symbol->flags & KSYMBOL_UNREGISTER)
		cache_drop(&symbols, symbol->address);
	else
		cache_symbol(symbol, record->body.size);
}

/* Named as the kernel names it. The functions that a program calls go by its name too. */
static void cache_function(const struct program_info *program, u64 address, u32 length)
{
	u64 words[(sizeof(struct ksymbol_body) + KSYMBOL_NAME_MAX) / sizeof(u64)] = { 0 };
	struct ksymbol_body *symbol = (struct ksymbol_body *)words;
	struct buf name = buf_init((char *)(symbol + 1), KSYMBOL_NAME_MAX);

	symbol->address = address;
	symbol->length = length;
	symbol->type = KSYMBOL_TYPE_BPF;
	buf_puts(&name, "bpf_prog_");
	for (int i = 0; i < BPF_TAG_SIZE; i++)
		buf_printf(&name, "%02x", program->tag[i]);
	if (program->name[0])
		buf_printf(&name, "_%.*s", BPF_NAME_SIZE, program->name);
	cache_symbol(symbol, sizeof(*symbol) + ALIGN_UP(name.length + 1, sizeof(u64)));
}

static void cache_program(u32 id)
{
	u64 addresses[BPF_MAX_FUNCTIONS] = { 0 };
	u32 lengths[BPF_MAX_FUNCTIONS];
	struct program_info program = {
		.nr_addresses = BPF_MAX_FUNCTIONS,
		.nr_lengths = BPF_MAX_FUNCTIONS,
		.addresses = (uintptr_t)addresses,
		.lengths = (uintptr_t)lengths,
	};
	int fd = syscall(SYS_bpf, BPF_PROG_GET_FD_BY_ID, &id, sizeof(id));
	struct {
		u32 fd, size;
		u64 info;
	} request = { fd, sizeof(program), (uintptr_t)&program };

	if (fd < 0)
		return;
	/* An interpreted program has no addresses, and kptr_restrict hides them. */
	if (!syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &request, sizeof(request)))
		for (u32 i = 0; i < BPF_MAX_FUNCTIONS && addresses[i]; i++)
			cache_function(&program, addresses[i], lengths[i]);
	close(fd);
}

/* The first segment begins before the events start. */
static void begin_segment(struct recorder *recorder)
{
	struct {
		u32 id, next_id;
	} request = { 0 };

	if (symbols.words || plan.no_samples)
		return;
	symbols = RECORD_CACHE(storage, PERF_RECORD_KSYMBOL, SUBJECT_BPF_SYMBOL);
	while (plan_is_system_wide() &&
	       !syscall(SYS_bpf, BPF_PROG_GET_NEXT_ID, &request, sizeof(request))) {
		request.id = request.next_id;
		cache_program(request.id);
	}
}

static void describe_address(struct recorder *recorder, u64 address)
{
	if (address >= lowest && address < highest)
		cache_describe(&symbols, recorder, address);
}

static bool describe_sample(struct recorder *recorder, const struct record *record)
{
	const struct words *chain = &record->sample.chain;

	if (!symbols.used || !sample_has(record, PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN))
		return false;
	describe_address(recorder, record->sample.ip);
	for (u32 i = 0; i < chain->nr && chain->at[i] != PERF_CONTEXT_USER; i++)
		describe_address(recorder, chain->at[i]);
	return true;
}

const struct describer bpf_symbol_describer = {
	.begin_segment = begin_segment,
	.describe_sample = describe_sample,
};
