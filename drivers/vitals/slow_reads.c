// SPDX-License-Identifier: MIT
#include "drivers/vitals/slow_reads.h"

#include <stdatomic.h>
#include <sys/statfs.h>

#include "drivers/vitals/vitals_parts.h"

/* How many times SLOW_WAIT_MS a thread may take that only lacks a CPU. */
#define PATIENCE 25

/* A thread owns a read while it is RUNNING, and the caller at all other times. */
enum {
	FREE,
	QUEUED,
	RUNNING,
	DONE
};

static bool read_space(struct slow_read *read)
{
	struct statfs space;
	u64 unit;

	if (statfs(read->path, &space) || !space.f_blocks)
		return false;
	unit = space.f_frsize ?: space.f_bsize;
	read->numbers[FS_SIZE] = (s64)(space.f_blocks * unit);
	read->numbers[FS_FREE] = (s64)(space.f_bavail * unit);
	read->numbers[FS_INODES] = (s64)space.f_files;
	read->numbers[FS_INODES_FREE] = (s64)space.f_ffree;
	return true;
}

static bool read_first_number(struct slow_read *read)
{
	char text[512];
	u64 value;

	file_read(text, sizeof(text), "%s", read->path);
	for (const char *at = text; *at; at++) {
		const char *digit = at + (*at == '-');

		if (*digit < '0' || *digit > '9')
			continue;
		if (digit[0] != '0' || digit[1] != 'x')
			return scan_thousandths(&at, read->numbers);
		if (!scan_number(&digit, 0, &value) || value >= INT64_MAX / 1000)
			return false;
		read->numbers[0] = (s64)value * 1000;
		return true;
	}
	return false;
}

static bool change_state(struct slow_read *read, int from, int to)
{
	return atomic_compare_exchange_strong(&read->state, &from, to);
}

static bool may_start(const struct slow_reads *slow, const struct slow_read *read)
{
	u32 stuck = 0;

	if (read->state != QUEUED)
		return false;
	for (u32 i = 0; i < slow->nr; i++)
		stuck += slow->reads[i].state == RUNNING && slow->reads[i].kind == read->kind;
	return stuck < SLOW_STUCK_MAX;
}

static void run_queued(struct worker *worker)
{
	struct slow_reads *slow = container_of(worker, struct slow_thread, worker)->reads;

	for (u32 i = 0; i < slow->nr; i++) {
		struct slow_read *read = &slow->reads[i];

		if (!may_start(slow, read) || !change_state(read, QUEUED, RUNNING))
			continue;
		if (read->kind == SLOW_PROCESS_IO)
			read->succeeded = read_process_io(read->path, read->numbers);
		else if (read->table == VITALS_FS)
			read->succeeded = read_space(read);
		else
			read->succeeded = read_first_number(read);
		read->state = DONE;
	}
}

bool slow_reads_add(struct slow_reads *slow, enum slow_kind kind, const struct vitals_row *row,
		    const char *path)
{
	struct slow_read *read = NULL;

	for (u32 i = slow->nr; i--;) {
		struct slow_read *other = &slow->reads[i];

		if (other->state == FREE && !other->wanted) {
			read = other;
		} else if (other->table == row->table && other->id == row->id &&
			   !strcmp(other->name, row->name)) {
			other->wanted = true;
			return true;
		}
	}
	if (strlen(path) >= SLOW_PATH_SIZE || (!read && slow->nr == SLOW_READS_MAX))
		return false;
	read = read ?: &slow->reads[slow->nr++];
	read->wanted = true;
	read->kind = kind;
	read->table = row->table;
	read->id = row->id;
	memcpy(read->name, row->name, sizeof(read->name));
	memcpy(read->path, path, strlen(path) + 1);
	return true;
}

static struct worker *idle_worker(struct slow_reads *slow)
{
	struct slow_thread *thread = slow->threads;

	for (; thread < slow->threads + slow->nr_threads; thread++)
		if (worker_is_idle(&thread->worker))
			return &thread->worker;
	if (slow->cannot_start || slow->nr_threads == ARRAY_SIZE(slow->threads))
		return NULL;
	thread->reads = slow;
	slow->cannot_start = worker_start(&thread->worker, run_queued) < 0;
	if (slow->cannot_start)
		return NULL;
	slow->nr_threads++;
	return &thread->worker;
}

static bool is_runnable(const struct worker *worker)
{
	const char *name_end;
	char text[64];

	file_read(text, sizeof(text), "/proc/self/task/%d/stat", worker->tid);
	name_end = strrchr(text, ')');
	return name_end && scan_literal(&name_end, ") R");
}

static bool any_may_start(const struct slow_reads *slow)
{
	for (u32 i = 0; i < slow->nr; i++)
		if (may_start(slow, &slow->reads[i]))
			return true;
	return false;
}

static void pass_on(struct slow_read *read, bool has_answer, slow_result_fn *take, void *context)
{
	struct vitals_row row;

	if (!read->wanted || (has_answer && !read->succeeded))
		return;
	vitals_row_init(&row, read->table, read->id, read->name, sizeof(read->name));
	take(context, &row, has_answer ? read->numbers : NULL);
}

void slow_reads_run(struct slow_reads *slow, slow_result_fn *take, void *context)
{
	struct worker *worker;

	/* A late answer stands in, unless a new one comes in time. */
	for (u32 i = 0; i < slow->nr; i++) {
		struct slow_read *read = &slow->reads[i];

		read->answered = change_state(read, DONE, FREE);
		if (read->answered)
			pass_on(read, true, take, context);
		change_state(read, read->wanted ? FREE : QUEUED, read->wanted ? QUEUED : FREE);
	}
	while (any_may_start(slow) && (worker = idle_worker(slow))) {
		worker_wake(worker);
		for (u32 i = 0; i < PATIENCE; i++)
			if (worker_wait(worker, SLOW_WAIT_MS) || !is_runnable(worker))
				break;
	}
	/* What is still queued stays so, for the threads that come back. */
	for (u32 i = 0; i < slow->nr; i++) {
		struct slow_read *read = &slow->reads[i];
		bool is_done = change_state(read, DONE, FREE);

		if (is_done || !read->answered)
			pass_on(read, is_done, take, context);
		read->wanted = false;
	}
}
