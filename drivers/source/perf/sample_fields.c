// SPDX-License-Identifier: MIT
/* The values of the options and terms that ask for stacks, branches and registers. */
#include <string.h>

#include "arch/arch.h"
#include "core/event/names.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/source/perf/open.h"
#include "drivers/source/perf/perf.h"

#define STACK_COPY_DEFAULT (8 * KIB)

/* By their bits in branch_sample_type. */
static const char branch_kinds[] =
	"u k hv any any_call any_ret ind_call abort_tx in_tx no_tx cond stack ind_jmp call "
	"no_flags no_cycles save_type hw_index priv counter";

#define BRANCH_USER BIT(0)
#define BRANCH_ANY  BIT(3)
/* The bits that choose branches, as opposed to privilege levels and what is saved of each. */
#define BRANCH_CHOICES (BIT(14) - BRANCH_ANY)

struct sampling sampling;

/* Adds to @mask the bit of each word of @names, if it is @allowed. */
static int parse_bits(const char *what, const char *list, u64 allowed, const char *names, u64 *mask)
{
	do {
		size_t length = strcspn(names, ",");
		int bit = words_find(list, names, length);

		if (bit < 0 || !(allowed & BIT(bit))) {
			BUF(valid, MESSAGE_MAX / 4);

			for (bit = 0; allowed; bit++, allowed >>= 1)
				if (allowed & 1 && words_get(list, bit, &valid))
					buf_putc(&valid, ' ');
			return misuse("unknown %s '%.*s'\nchoose from: %s", what, (int)length,
				      names, valid.text);
		}
		*mask |= BIT(bit);
		names += length;
	} while (*names++);
	return 0;
}

int perf_set_branches(struct perf_event_attr *attr, const char *kinds)
{
	int error = parse_bits("branch filter", branch_kinds, UINT64_MAX, kinds,
			       &attr->branch_sample_type);

	if (!(attr->branch_sample_type & BRANCH_CHOICES))
		attr->branch_sample_type |= BRANCH_ANY;
	attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
	return error;
}

int perf_set_registers(u64 *mask, const char *names)
{
	const struct arch_abi *kernel = arch_kernel();

	if (names)
		return parse_bits("register", kernel->register_names, kernel->mask, names, mask);
	*mask |= kernel->mask;
	return 0;
}

/* An unwinder has no use for flags and segments. */
static u64 unwind_registers(void)
{
	const struct arch_abi *kernel = arch_kernel();
	u64 mask = BIT(kernel->ip);

	for (unsigned int bit = 0; bit < kernel->nr_registers; bit++)
		if (kernel->dwarf[bit] != ARCH_NONE)
			mask |= BIT(bit);
	return mask;
}

/* @details is what follows "dwarf". */
static int set_dwarf(struct perf_event_attr *attr, const char *details)
{
	u64 size = attr->sample_stack_user ?: STACK_COPY_DEFAULT;

	while (scan_literal(&details, ",")) {
		if (scan_literal(&details, "full"))
			sampling.full_stacks = true;
		else if (!scan_number(&details, 0, &size))
			size = 0;
	}
	if (*details || !size || size > STACK_COPY_MAX)
		return misuse("expected dwarf[,BYTES][,full], with at most %u bytes",
			      STACK_COPY_MAX);
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user |= unwind_registers();
	attr->sample_stack_user = ALIGN_UP(size, sizeof(u64));
	attr->exclude_callchain_user = true;
	return 0;
}

/* MIPS has had stack copies since Linux 5.13. */
static bool can_copy_stacks(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE };

	return !set_dwarf(&attr, "") && !attr_probe(&attr, true);
}

const char *perf_default_call_graph(void)
{
	if (IS_ENABLED(CONFIG_DWARF) && arch_kernel()->no_user_chains && can_copy_stacks())
		return "dwarf";
	return "fp";
}

int perf_set_call_graph(struct perf_event_attr *attr, const char *mode)
{
	const char *details = mode;
	u64 depth;

	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (scan_literal(&details, "dwarf"))
		return IS_ENABLED(CONFIG_DWARF) ? set_dwarf(attr, details) :
						  not_built(mode, "DWARF");
	if (!strcmp(mode, "fp"))
		return 0;
	if (!IS_ENABLED(CONFIG_SAMPLE_FIELDS))
		return not_built(mode, "SAMPLE_FIELDS");

	if (scan_literal(&details, "fp,") && parse_number(details, &depth) && depth <= UINT16_MAX) {
		attr->sample_max_stack = depth;
	} else if (!strcmp(mode, "lbr")) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type |= BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK;
	} else if (!strcmp(mode, "no")) {
		attr->sample_type &= ~(u64)(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
	} else {
		return misuse("unknown call graph '%s'\nchoose from: fp[,FRAMES] "
			      "dwarf[,BYTES][,full] lbr no",
			      mode);
	}
	return 0;
}
