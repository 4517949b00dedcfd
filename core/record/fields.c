// SPDX-License-Identifier: MIT
#include "core/record/fields.h"

#define FIELD(bit, shape, member)                                         \
	{                                                                 \
		PERF_SAMPLE_##bit, shape, offsetof(struct sample, member) \
	}

/* The order of perf_output_sample(), which the comment in the kernel's header gets wrong. */
const struct field sample_fields[] = {
	FIELD(IDENTIFIER, FIELD_WORD, identifier),
	FIELD(IP, FIELD_WORD, ip),
	FIELD(TID, FIELD_WORD, pid),
	FIELD(TIME, FIELD_WORD, time),
	FIELD(ADDR, FIELD_WORD, addr),
	FIELD(ID, FIELD_WORD, id),
	FIELD(STREAM_ID, FIELD_WORD, stream_id),
	FIELD(CPU, FIELD_WORD, cpu),
	FIELD(PERIOD, FIELD_WORD, period),
	FIELD(READ, FIELD_READ, read),
	FIELD(CALLCHAIN, FIELD_CHAIN, chain),
	FIELD(RAW, FIELD_RAW, raw),
	FIELD(BRANCH_STACK, FIELD_BRANCHES, branches),
	FIELD(REGS_USER, FIELD_USER_REGS, user_regs),
	FIELD(STACK_USER, FIELD_STACK, stack),
	FIELD(WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, FIELD_WORD, weight),
	FIELD(DATA_SRC, FIELD_WORD, data_src),
	FIELD(TRANSACTION, FIELD_WORD, transaction),
	FIELD(REGS_INTR, FIELD_INTR_REGS, intr_regs),
	FIELD(PHYS_ADDR, FIELD_WORD, phys_addr),
	FIELD(CGROUP, FIELD_WORD, cgroup),
	FIELD(DATA_PAGE_SIZE, FIELD_WORD, data_page_size),
	FIELD(CODE_PAGE_SIZE, FIELD_WORD, code_page_size),
	FIELD(AUX, FIELD_AUX, aux),
	{ 0 },
};

const struct field trailer_fields[] = {
	FIELD(TID, FIELD_WORD, pid),
	FIELD(TIME, FIELD_WORD, time),
	FIELD(ID, FIELD_WORD, id),
	FIELD(STREAM_ID, FIELD_WORD, stream_id),
	FIELD(CPU, FIELD_WORD, cpu),
	FIELD(IDENTIFIER, FIELD_WORD, identifier),
	{ 0 },
};
