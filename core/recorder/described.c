// SPDX-License-Identifier: MIT
#include "core/recorder/described.h"

#include "core/record/note.h"

static u16 *bucket_of(struct described *set, enum subject subject, u32 id)
{
	return &set->buckets[hash_32(id * 32 + subject, DESCRIBED_BUCKET_BITS)];
}

static struct described_entry *find(struct described *set, enum subject subject, u32 id)
{
	for (u16 i = *bucket_of(set, subject, id); i; i = set->entries[i].next)
		if (set->entries[i].id == id && set->entries[i].subject == subject)
			return &set->entries[i];
	return NULL;
}

void described_clear(struct described *set)
{
	set->used = 0;
	set->epoch++;
	memset(set->buckets, 0, sizeof(set->buckets));
}

bool described_has(struct described *set, enum subject subject, u32 id)
{
	const struct described_entry *entry = find(set, subject, id);

	return entry && entry->is_described;
}

void described_set(struct described *set, enum subject subject, u32 id, bool is_described)
{
	struct described_entry *entry = find(set, subject, id);
	u16 *bucket = bucket_of(set, subject, id);

	if (entry) {
		entry->is_described = is_described;
	} else if (is_described && !described_is_full(set)) {
		set->entries[++set->used] = (struct described_entry){ id, *bucket, subject, true };
		*bucket = set->used;
	}
}

bool described_add(struct described *set, enum subject subject, u32 id)
{
	if (described_has(set, subject, id))
		return false;
	described_set(set, subject, id, true);
	return true;
}

void described_forget(struct described *set, enum subject subject)
{
	set->epoch++;
	for (u32 i = 1; i <= set->used; i++)
		if (set->entries[i].subject == subject)
			set->entries[i].is_described = false;
}

static void set_mappings(struct described *set, u32 pid, bool is_described)
{
	described_set(set, SUBJECT_MAPPINGS, pid, is_described);
	described_set(set, SUBJECT_NO_MAPPINGS, pid, false);
}

/* A child is known to the segment exactly as far as its parent is. */
static void observe_fork(struct described *set, const struct task_body *fork, bool was_recorded)
{
	described_set(set, SUBJECT_TASK_NAME, fork->tid,
		      was_recorded && described_has(set, SUBJECT_TASK_NAME, fork->ptid));
	if (fork->pid == fork->tid)
		set_mappings(set, fork->pid,
			     was_recorded && described_has(set, SUBJECT_MAPPINGS, fork->ppid));
}

/* Before Linux 5.12 the kernel gives no build ids. Repeating the mappings adds them. */
static bool lacks_build_id(const struct record *record)
{
	const struct mmap2_body *body = (const void *)record->body.at;

	return record->type == PERF_RECORD_MMAP2 && record->body.size >= sizeof(*body) &&
	       !(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) && body->file.inode;
}

void described_observe(struct described *set, const struct record *record, bool was_recorded)
{
	/* All of these start with the same two ids. */
	const struct comm_body *task = (const void *)record->body.at;

	set->epoch++;
	if (!IS_ENABLED(CONFIG_PERF) || record->body.size < sizeof(*task))
		return;
	switch (record->type) {
	case PERF_RECORD_COMM:
		described_set(set, SUBJECT_TASK_NAME, task->tid, was_recorded);
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
			set_mappings(set, task->pid, was_recorded);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!(record->misc & PERF_RECORD_MISC_MMAP_DATA) &&
		    (!was_recorded || lacks_build_id(record)))
			set_mappings(set, task->pid, false);
		break;
	case PERF_RECORD_FORK:
		if (record->body.size >= sizeof(struct task_body))
			observe_fork(set, (const void *)task, was_recorded);
		break;
	default:
		break;
	}
}
