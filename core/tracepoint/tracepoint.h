/* SPDX-License-Identifier: MIT */
/*
 * A tracepoint's format, parsed from its text in tracefs: the only source of offsets and sizes.
 * The caller owns the storage of the fields and their names.
 */
#pragma once

#include "core/record/record.h"

#define TRACEPOINT_MAX_FIELDS 64

enum tracepoint_field_kind {
	TRACEPOINT_NUMBER, /* 1, 2, 4 or 8 bytes */
	TRACEPOINT_ARRAY, /* with size 0, the rest of the payload */
	TRACEPOINT_DATA_LOC,
	TRACEPOINT_REL_LOC,
};

struct tracepoint_field {
	const char *name;
	u16 offset;
	u16 size;
	u8 kind;
	u8 element_size; /* of an array or of what a _LOC points at; 1 if unknown */
	bool is_signed;
	bool is_text; /* char elements */
	bool is_pointer;
};

struct tracepoint {
	const struct tracepoint_field *fields; /* in the file's order, the common_ ones first */
	u16 nr_fields;
	u16 id;
};

/* The field of that name, or NULL. */
const struct tracepoint_field *tracepoint_field(const struct tracepoint *tracepoint,
						const char *name);
/* A number, sign-extended if it is signed; 0 if @field is NULL or lies outside @raw. */
u64 tracepoint_number(const struct tracepoint_field *field, struct bytes raw);
/* The bytes of an array or of what a _LOC points at, cut to fit @raw; none if @field is NULL. */
struct bytes tracepoint_bytes(const struct tracepoint_field *field, struct bytes raw);
