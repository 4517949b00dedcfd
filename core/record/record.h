/* SPDX-License-Identifier: MIT */
/*
 * The record: the one thing that flows from the sources to the coder, and from the decoder to the
 * views. Everything is in perf's form. An ftrace entry is a sample with a RAW payload, and what
 * mote itself has to say is a note (note.h).
 *
 * A parsed record is a view: it points into the bytes that it came from, which must be aligned to
 * 8 and outlive it. The view is what counts from then on. A stage may change it, and
 * record_synthesize() makes bytes of it again; unchanged, they are the very bytes that came in.
 */
#pragma once

#include "core/record/abi.h"

#define RECORD_MAX (64 * KIB)

/* The index in layouts that belong to no event. */
#define NO_EVENT 0xffff

struct event;
struct tracepoint;

/* All that is needed to cut one event's records into fields. */
struct layout {
	u32 sample_type;
	u16 event; /* its index in the recording */
	u8 read_format;
	u8 nr_user_regs;
	u8 nr_intr_regs;
	bool branch_hw_index;
	bool branch_counters;
	bool sample_id_all;
	/* The fields of RAW, if known. It guides the encoder; the decoder leaves it NULL. */
	const struct tracepoint *tracepoint;
};

/* Side-band records that mote makes up have this layout: their trailer is only a time. */
extern const struct layout synthesized_layout;

struct words {
	const u64 *at;
	u32 nr;
};

struct bytes {
	const u8 *at;
	u32 size;
};

/* A sample's fields, or those in a side-band record's trailer. What is absent is zero. */
struct sample {
	u64 identifier;
	u64 ip;
	u32 pid, tid;
	u64 time;
	u64 addr;
	u64 id;
	u64 stream_id;
	u32 cpu, cpu_reserved;
	u64 period;
	struct words read;  /* whole, with a group's count */
	struct words chain; /* leaf first, with the context markers */
	struct bytes raw;   /* with the kernel's padding */
	u64 nr_branches;
	struct words branches; /* [hw_idx], three words a branch, [a counter word a branch] */
	u64 user_abi;
	struct words user_regs;
	u64 stack_size;	    /* the room in the record */
	struct bytes stack; /* may be cut shorter than the room: the rest is then zero */
	u64 stack_used;	    /* dyn_size */
	u8 stack_register;  /* a hint for the encoder: 1 + the place of sp in user_regs, or 0 */
	u64 weight;	    /* of WEIGHT or WEIGHT_STRUCT */
	u64 data_src;
	u64 transaction;
	u64 intr_abi;
	struct words intr_regs;
	u64 phys_addr;
	u64 cgroup;
	u64 data_page_size;
	u64 code_page_size;
	struct bytes aux;
};

struct record {
	u32 type;
	u16 misc;
	/* NULL if the record is opaque: a tool's, or one that did not parse. Then all is body. */
	const struct layout *layout;
	/* NULL if it belongs to none. The parser and the codec neither read nor set it. */
	struct event *event;
	/* What lies between header and trailer; of a sample, any bytes past the last field. */
	struct bytes body;
	struct sample sample;
};

/* Whether it is a sample with its fields. All other records are side-band. */
static HOT_INLINE bool record_is_sample(const struct record *record)
{
	return IS_ENABLED(CONFIG_PERF) && record->type == PERF_RECORD_SAMPLE && record->layout;
}

/* Whether the samples of its event have any of the PERF_SAMPLE_ @fields. */
static HOT_INLINE bool sample_has(const struct record *sample, u32 fields)
{
	return sample->layout->sample_type & fields;
}

/* Searched from the leaf, as a word of the task's part may look like a context marker. */
static HOT_INLINE struct words chain_user_part(struct words chain)
{
	while (chain.nr) {
		chain.nr--;
		if (*chain.at++ == PERF_CONTEXT_USER)
			break;
	}
	return chain;
}

/*
 * Sets all but the tracepoint. Returns -EOPNOTSUPP for sample or read bits newer than Linux 6.12.
 */
int layout_init(struct layout *layout, const struct perf_event_attr *attr, u16 event);

/*
 * Fills @record from @header, which is followed by the rest of its size bytes. @layout may be
 * NULL. Returns -EBADMSG if the bytes do not fit the layout, and leaves the record opaque.
 */
int record_parse(struct record *record, const struct perf_event_header *header,
		 const struct layout *layout);

/* The size as bytes. Only a record below RECORD_MAX can be synthesized. */
size_t record_size(const struct record *record);
/* Writes record_size() bytes, and returns that. */
size_t record_synthesize(const struct record *record, void *out);

/* The string at @offset in the body, or NULL if the body ends before its NUL. */
const char *record_string(const struct record *record, size_t offset);
