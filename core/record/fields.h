/* SPDX-License-Identifier: MIT */
/*
 * The order of the fields in a sample and in a trailer, for the parser, its inverse and the codec.
 * Each table ends with a field that has no bits.
 */
#pragma once

#include "core/record/record.h"

enum field_shape {
	FIELD_WORD, /* 8 bytes, copied to or from struct sample */
	FIELD_READ,
	FIELD_CHAIN,
	FIELD_RAW,
	FIELD_BRANCHES,
	FIELD_USER_REGS,
	FIELD_STACK,
	FIELD_INTR_REGS,
	FIELD_AUX,
};

struct field {
	u32 bits; /* present if sample_type has any of them */
	u16 shape;
	u16 offset; /* in struct sample */
};

extern const struct field sample_fields[];
extern const struct field trailer_fields[];

#define TRAILER_BITS                                                                   \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

#define WORDS_PER_BRANCH 3

/* What any build can code. */
#define BASIC_FIELDS (TRAILER_BITS | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN)

/* Whether this build can ask for any other field. */
#define HAS_RARE_FIELDS                                                         \
	(IS_ENABLED(CONFIG_SAMPLE_FIELDS) || IS_ENABLED(CONFIG_EVENT_SYNTAX) || \
	 IS_ENABLED(CONFIG_TRACEPOINTS) || IS_ENABLED(CONFIG_PROBES) ||         \
	 IS_ENABLED(CONFIG_BPF_OUTPUT) || IS_ENABLED(CONFIG_DWARF))

/* The fields that @record has, as bits for its table. */
static inline u32 record_field_bits(const struct record *record)
{
	if (!record->layout)
		return 0;
	if (record->type == PERF_RECORD_SAMPLE)
		return record->layout->sample_type;
	return record->layout->sample_id_all ? record->layout->sample_type & TRAILER_BITS : 0;
}

static inline const struct field *record_fields(const struct record *record)
{
	return record->type == PERF_RECORD_SAMPLE ? sample_fields : trailer_fields;
}
