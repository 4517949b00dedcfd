// SPDX-License-Identifier: MIT
/* Finds the kernel addresses in samples, and puts the names of their functions in the recording. */
#include "drivers/describe/kernel_names.h"

#include "core/ftrace/entry.h"
#include "core/lib/byte_order.h"
#include "drivers/describe/describers.h"
#include "drivers/describe/kernel_lookups.h"
#include "drivers/kernel/file.h"
#include "drivers/plan.h"

/* In a mask of fields. The first field is common_type, which is never a function. */
#define FIELDS_KNOWN BIT(0)
#define RECENT_BITS  10

/* What the kernel's tracepoints call the fields that they print with %ps or %pS. */
static const char function_names[] = "ip\0parent_ip\0func\0function\0fn\0call_site\0callsite\0"
				     "caller\0caller_ip\0callback\0handler\0location\0shrink\0"
				     "ret_ip\0__probe_ip\0__probe_func\0__probe_ret_ip\0";

static u64 function_fields[CONFIG_MAX_EVENTS];
static struct ftrace_reader reader;
static u32 modules_hash;
/* What fields have wanted in this segment. A function tracer names the same few all the time. */
static u32 recent[1 << RECENT_BITS];

static void want_chain(struct recorder *recorder, struct words chain)
{
	bool in_kernel = false, leaf = true;

	for (const u64 *at = chain.at; at < chain.at + chain.nr; at++) {
		if (*at >= PERF_CONTEXT_MAX) {
			in_kernel = *at == PERF_CONTEXT_KERNEL;
		} else if (in_kernel) {
			/* After a call that never returns, the next function starts. */
			kernel_function_want(recorder, *at - !leaf);
			leaf = false;
		} else {
			break;
		}
	}
}

static NOINLINE u64 find_function_fields(const struct tracepoint *tracepoint)
{
	u64 mask = FIELDS_KNOWN;

	for (unsigned int i = 0; i < tracepoint->nr_fields; i++)
		for (const char *name = function_names; *name; name += strlen(name) + 1)
			if (tracepoint->fields[i].kind == TRACEPOINT_NUMBER &&
			    !strcmp(tracepoint->fields[i].name, name))
				mask |= BIT(i);
	return mask;
}

static HOT_INLINE void want_field(struct recorder *recorder, const struct tracepoint_field *field,
				  struct bytes raw)
{
	u64 address = field->offset + field->size <= raw.size ?
			      load_bytes(raw.at + field->offset, field->size) :
			      0;
	u32 key = (u32)address ^ (uintptr_t)recorder, *slot = &recent[hash_32(key, RECENT_BITS)];

	if (*slot != key || !recorder)
		kernel_function_want(recorder, address);
	*slot = key;
}

static NOINLINE bool want_callers(struct recorder *recorder, const struct record *sample)
{
	struct ftrace_entry entry;

	if (!IS_ENABLED(CONFIG_FTRACE) ||
	    !ftrace_read(&reader, sample->event, &sample->sample, &entry))
		return false;
	for (unsigned int i = 0; i < entry.nr_callers; i++)
		kernel_function_want(recorder, ftrace_caller(&entry, i));
	return true;
}

bool kernel_names_want_fields(struct recorder *recorder, const struct record *sample)
{
	const struct tracepoint *tracepoint = sample->layout->tracepoint;
	u64 *known = &function_fields[sample->layout->event];

	if (!*known)
		*known = find_function_fields(tracepoint);
	if (*known == FIELDS_KNOWN)
		return want_callers(recorder, sample);
	for (u64 mask = *known & ~FIELDS_KNOWN; mask; mask &= mask - 1)
		want_field(recorder, &tracepoint->fields[__builtin_ctzll(mask)],
			   sample->sample.raw);
	return true;
}

bool kernel_names_want(struct recorder *recorder, const struct record *sample)
{
	bool in_kernel = (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;

	if (plan.no_symbols)
		return false;
	if (in_kernel && sample->sample.ip)
		kernel_function_want(recorder, sample->sample.ip);
	want_chain(recorder, sample->sample.chain);
	if (IS_ENABLED(CONFIG_TRACEPOINTS) && sample->layout->tracepoint &&
	    kernel_names_want_fields(recorder, sample))
		return true;
	return sample_has(sample, PERF_SAMPLE_CALLCHAIN | (in_kernel ? PERF_SAMPLE_IP : 0));
}

void kernel_name_print(struct buf *text, u64 address)
{
	bool is_marker = IS_ENABLED(CONFIG_FTRACE) && address == FTRACE_TRAMPOLINE_MARKER;
	const char *name = is_marker ? FTRACE_TRAMPOLINE_NAME : kernel_function_name(address);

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

static void begin_segment(struct recorder *recorder)
{
	u32 hash = 0;

	if (plan.no_symbols || plan.no_samples)
		return;
	memset(recent, 0, sizeof(recent));
	file_each_line(hash_module, &hash, "/proc/modules");
	if (hash != modules_hash)
		kernel_functions_forget();
	modules_hash = hash;
}

const struct describer kernel_name_describer = {
	.begin_segment = begin_segment,
	.describe_sample = kernel_names_want,
};
