// SPDX-License-Identifier: MIT
#include "core/task/tasks.h"

#include <string.h>

#include "core/record/note.h"

/* Reading /proc after every loss would feed the storm that caused it. */
#define DOUBT_INTERVAL NSEC_PER_SEC
/* In a task's staleness. */
#define HAS_EXITED (1U << 31)
/* After so many lookups in the table, no record of a process that has exited is still to come. */
#define LONG_UNUSED 2048
/* Sweeping after so many new mappings keeps the far pages of their table out of RSS. */
#define SWEEP_INTERVAL 512

static struct task *ways_of(struct tasks *tasks, u32 tid)
{
	return &tasks->table[(size_t)(tid % (tasks->size / TASK_WAYS)) * TASK_WAYS];
}

struct task *task_find(struct tasks *tasks, u32 tid)
{
	struct task *ways = ways_of(tasks, tid);

	if (!IS_ENABLED(CONFIG_PERF))
		return NULL;
	for (struct task *task = ways; tid && task < ways + TASK_WAYS; task++) {
		if (task->tid == tid) {
			task->used = ++tasks->clock;
			return task;
		}
	}
	return NULL;
}

/* The higher, the less it will be missed. A leader that has exited may still have threads. */
static u32 staleness(struct tasks *tasks, const struct task *task)
{
	u32 age = min(tasks->clock - task->used, INT32_MAX);

	if (!task->tid)
		return UINT32_MAX;
	return task->exited && age > TASK_WAYS ? age | HAS_EXITED : age;
}

static struct task *task_renew(struct tasks *tasks, u32 pid, u32 tid)
{
	struct task *task = task_find(tasks, tid), *ways = ways_of(tasks, tid);

	if (!task) {
		tasks->nr_evictions++;
		task = ways;
		for (struct task *other = ways + 1; other < ways + TASK_WAYS; other++)
			if (staleness(tasks, other) > staleness(tasks, task))
				task = other;
	}
	*task = (struct task){ .tid = tid, .pid = pid, .used = ++tasks->clock };
	return task;
}

struct task *task_get(struct tasks *tasks, u32 pid, u32 tid)
{
	struct task *task = task_find(tasks, tid);

	return task && task->pid == pid ? task : task_renew(tasks, pid, tid);
}

void task_reset_maps(struct task *process)
{
	process->maps = 0;
	process->has_maps = true;
	process->doubtful = false;
}

void tasks_doubt(struct tasks *tasks, u64 now)
{
	if (!tasks->saw_loss || now < tasks->doubt_at)
		return;
	tasks->saw_loss = false;
	tasks->doubt_at = now + DOUBT_INTERVAL;
	tasks->nr_doubts++;
	for_each_task(task, tasks)
		if (task->tid)
			task->doubtful = true;
}

/* Returns whether any process was that stale. */
static bool drop_maps(struct tasks *tasks, u32 limit)
{
	bool dropped = false;

	tasks->nr_evictions++;
	for_each_task(task, tasks) {
		if (task->maps && staleness(tasks, task) >= limit) {
			task->maps = 0;
			task->has_maps = false;
			dropped = true;
		}
	}
	return dropped;
}

static bool sweep_maps(struct tasks *tasks)
{
	for_each_task(task, tasks)
		maps_mark(&tasks->maps, task->maps);
	return maps_sweep(&tasks->maps);
}

static void sweep_exited(struct tasks *tasks)
{
	/* A leader that has exited is in use as long as one of its threads lives. */
	for_each_task(task, tasks)
		if (task->tid != task->pid && !task->exited)
			task_find(tasks, task->pid);
	drop_maps(tasks, HAS_EXITED | LONG_UNUSED);
	sweep_maps(tasks);
}

/* Drops the lists of ever fresher processes, until there is room. */
static void make_room_for_maps(struct tasks *tasks)
{
	for (u32 limit = UINT32_MAX;; limit /= 2) {
		bool is_worth_sweeping = drop_maps(tasks, limit) || limit == UINT32_MAX || !limit;

		if (is_worth_sweeping && (sweep_maps(tasks) || !limit))
			return;
	}
}

static void observe_mmap(struct tasks *tasks, const struct record *record, size_t path_offset)
{
	const char *path = record_string(record, path_offset);
	bool has_build_id = record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID;
	struct mmap2_body body = { 0 };
	struct task *process;

	if (!path || record->misc & PERF_RECORD_MISC_MMAP_DATA)
		return;
	memcpy(&body, record->body.at, path_offset);
	process = task_find(tasks, body.pid);
	if (!process)
		return;
	process->doubtful |= strlen(path) >= MAP_PATH_SIZE;
	if (++tasks->nr_mapped % SWEEP_INTERVAL == 0)
		sweep_exited(tasks);
	while (process->has_maps) {
		map_list list = maps_add(&tasks->maps, process->maps, &body, path, has_build_id);

		if (list) {
			process->maps = list;
			return;
		}
		make_room_for_maps(tasks);
	}
}

static void observe_comm(struct tasks *tasks, const struct record *record)
{
	const struct comm_body *body = (const void *)record->body.at;
	const char *comm = record_string(record, sizeof(*body));
	struct task *task;

	if (!comm || !body->tid)
		return;
	task = task_get(tasks, body->pid, body->tid);
	memset(task->comm, 0, COMM_SIZE);
	memcpy(task->comm, comm, strnlen(comm, COMM_SIZE - 1));
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
		task->exited = false;
		task_reset_maps(task);
	}
}

static void observe_fork(struct tasks *tasks, const struct task_body *body)
{
	const struct task *found = task_find(tasks, body->ptid);
	struct task parent = found ? *found : (struct task){ 0 }, *child;

	found = task_find(tasks, body->ppid);
	if (found && body->pid == body->tid) {
		parent.maps = found->maps;
		parent.has_maps = found->has_maps;
		parent.doubtful = found->doubtful;
	} else {
		parent.maps = 0;
		parent.has_maps = false;
	}
	child = task_renew(tasks, body->pid, body->tid);
	parent.tid = child->tid;
	parent.pid = child->pid;
	parent.used = child->used;
	parent.exited = false;
	*child = parent;
}

void tasks_observe(struct tasks *tasks, const struct record *record)
{
	const struct task_body *body = (const void *)record->body.at;
	bool names_a_task = record->body.size >= sizeof(*body) && body->tid;
	struct task *task;

	switch (record->type) {
	case PERF_RECORD_MMAP:
		observe_mmap(tasks, record, sizeof(struct mmap_body));
		break;
	case PERF_RECORD_MMAP2:
		observe_mmap(tasks, record, sizeof(struct mmap2_body));
		break;
	case PERF_RECORD_COMM:
		observe_comm(tasks, record);
		break;
	case PERF_RECORD_FORK:
		if (names_a_task)
			observe_fork(tasks, body);
		break;
	case PERF_RECORD_EXIT:
		task = names_a_task ? task_find(tasks, body->tid) : NULL;
		if (task)
			task->exited = true;
		break;
	case PERF_RECORD_LOST:
		tasks->saw_loss = true;
		break;
	default:
		break;
	}
}

const char *tasks_name(struct tasks *tasks, u32 pid, u32 tid)
{
	const struct task *task = task_find(tasks, tid);

	return task && task->pid == pid && task->comm[0] ? task->comm : NULL;
}

const char *tasks_mapped_file(struct tasks *tasks, u32 pid, u64 address, u64 *offset)
{
	const struct task *process = task_find(tasks, pid);
	const struct map *map = process ? maps_find(&tasks->maps, process->maps, address) : NULL;

	if (!map)
		return NULL;
	*offset = address - map->start + map->offset;
	return tasks->maps.files[map->file].path;
}
