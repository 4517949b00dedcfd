/* SPDX-License-Identifier: MIT */
/*
 * A tracepoint's format, parsed from its text in tracefs: the only source of offsets and sizes.
 * The caller owns the storage of the fields and their names.
 */
#pragma once

#include "core/record/record.h"

#define TRACEPOINT_MAX_FIELDS 64
/* A _LOC has an offset in its low half, and above that a length. */
#define TRACEPOINT_LOC_SHIFT 16
/* Of common_flags: a hard or a soft interrupt, or an NMI, is being served. */
#define TRACE_IN_INTERRUPT 0x58
/* By their vectors, for words_get(). */
#define SOFTIRQ_NAMES "HI TIMER NET_TX NET_RX BLOCK IRQ_POLL TASKLET SCHED HRTIMER RCU"

enum tracepoint_field_kind {
	TRACEPOINT_NUMBER, /* 1, 2, 4 or 8 bytes */
	TRACEPOINT_ARRAY,  /* with size 0, the rest of the payload */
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
	/* Declared as an int or the like, even if it lies in a long, as a system call's do. */
	bool is_int;
	/* For tracepoint_swap(): the format does not say how large these elements are. */
	bool holds_longs;
	u8 long_size;
};

struct tracepoint {
	const struct tracepoint_field *fields; /* in the file's order, the common_ ones first */
	u16 nr_fields;
	u16 id; /* 0 if the text has none, like header_page */
};

/* Room for the fields and names of any number of formats, which share equal names. */
struct tracepoint_store {
	struct tracepoint_field *fields;
	char *names;
	size_t max_fields, max_names;
	size_t nr_fields, names_used;
};

/*
 * Parses a format, up to its NUL or its "print fmt" line, and keeps no pointer into @text. Fields
 * past TRACEPOINT_MAX_FIELDS are left out. Returns -EBADMSG, or -ENOSPC if @store is full; the
 * store is then as it was. The names of a format never need more room than its text.
 */
int tracepoint_parse(struct tracepoint *tracepoint, const char *text,
		     struct tracepoint_store *store);

/* Whether it is one of the common_ fields that every tracepoint starts with. */
bool tracepoint_field_is_common(const struct tracepoint_field *field);

/* The field of that name, or NULL. @tracepoint may be NULL. */
const struct tracepoint_field *tracepoint_field(const struct tracepoint *tracepoint,
						const char *name);
/* A number, sign-extended if it is signed; 0 if @field is NULL or lies outside @raw. */
u64 tracepoint_number(const struct tracepoint_field *field, struct bytes raw);
/* The bytes of an array or of what a _LOC points at, cut to fit @raw; none if @field is NULL. */
struct bytes tracepoint_bytes(const struct tracepoint_field *field, struct bytes raw);
/* Likewise, up to the first NUL: print it with %.*s. */
struct bytes tracepoint_text(const struct tracepoint_field *field, struct bytes raw);
/* Element @index of those bytes, like a number; 0 past their end. */
u64 tracepoint_element(const struct tracepoint_field *field, struct bytes raw, unsigned int index);

/* Tells all formats in @store the size of their kernel's long, which tracepoint_swap() needs. */
void tracepoint_set_long_size(struct tracepoint_store *store, unsigned int size);
/* Turns each number of a payload to the other byte order. @from_big is the one that they have. */
void tracepoint_swap(const struct tracepoint *format, u8 *raw, u32 size, bool from_big);
