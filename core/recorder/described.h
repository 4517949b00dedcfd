/* SPDX-License-Identifier: MIT */
/*
 * What a recorder's current segment has been given already: a hash set, in the caller's storage.
 * Entries fill from the front, so a small segment touches few pages. When it is full it forgets
 * nothing and takes no more, which only makes describers repeat themselves.
 */
#pragma once

#include "core/record/record.h"

#define DESCRIBED_BUCKET_BITS 10

/* What an id is the id of. */
enum subject {
	SUBJECT_EVENT,	     /* its index */
	SUBJECT_TASK_NAME,   /* its tid */
	SUBJECT_NO_NAME,     /* its tid: neither the table nor /proc had one */
	SUBJECT_MAPPINGS,    /* the pid */
	SUBJECT_NO_MAPPINGS, /* the pid: /proc had none to give */
	SUBJECT_REFILL,	     /* the pid: they were read again, for the task table alone */
	SUBJECT_MAPPING,     /* a hash of one mapping and its pid */
	SUBJECT_KERNEL_MAP,  /* a hash of the range of the kernel or a module */
	SUBJECT_FUNCTION,    /* the low half of a kernel function's address */
	SUBJECT_BPF_SYMBOL,  /* these three: the serial number of a cached record */
	SUBJECT_CGROUP,
	SUBJECT_NAMESPACES,
	SUBJECT_SIGNATURE, /* a system call's index */
	SUBJECT_VDSO,	   /* its word size */
	SUBJECT_CRASH,	   /* its kind */
	SUBJECT_TRACE_HEADERS,
	SUBJECT_TAG,	 /* its index */
	SUBJECT_CLOCK,	 /* how often the wall clock had been set */
	SUBJECT_WRITER,	 /* a hash of the tid and name of a mark's writer */
	SUBJECT_WARNING, /* its place among the warnings */
};

struct described_entry {
	u32 id;
	u16 next;
	u8 subject;
	bool is_described;
};

struct described {
	struct described_entry *entries; /* the first is not used */
	u16 size, used;
	u32 epoch; /* changes whenever something that was described may be so no longer */
	u16 buckets[1 << DESCRIBED_BUCKET_BITS];
};

void described_clear(struct described *set);
bool described_has(struct described *set, enum subject subject, u32 id);
void described_set(struct described *set, enum subject subject, u32 id, bool is_described);
/* Adds it. Returns whether it is new, so that the caller has to describe it now. */
bool described_add(struct described *set, enum subject subject, u32 id);
void described_forget(struct described *set, enum subject subject);

/* Follows what a side-band record changes. Unless it @was_recorded, the segment is out of date. */
void described_observe(struct described *set, const struct record *record, bool was_recorded);

static inline bool described_is_full(const struct described *set)
{
	return set->used + 1 == set->size;
}
