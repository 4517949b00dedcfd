// SPDX-License-Identifier: MIT
#include "core/task/tasks.h"

#include <string.h>

#include "core/record/note.h"

struct tasks tasks;

#define for_each_task(task) \
	for (struct task *task = tasks.table; task < tasks.table + tasks.size; task++)

static struct task *ways_of(u32 tid)
{
	return &tasks.table[(size_t)(tid % (tasks.size / TASK_WAYS)) * TASK_WAYS];
}

struct task *task_find(u32 tid)
{
	struct task *ways = ways_of(tid);

	for (struct task *task = ways; tid && task < ways + TASK_WAYS; task++) {
		if (task->tid == tid) {
			task->used = ++tasks.clock;
			return task;
		}
	}
	return NULL;
}

/* The higher, the less it will be missed. A leader that has exited may still have threads. */
static u32 staleness(const struct task *task)
{
	u32 age = min(tasks.clock - task->used, INT32_MAX);

	if (!task->tid)
		return UINT32_MAX;
	return task->exited && age > TASK_WAYS ? age | 1U << 31 : age;
}

static struct task *task_renew(u32 pid, u32 tid)
{
	struct task *task = task_find(tid), *ways = ways_of(tid);

	if (!task) {
		task = ways;
		for (struct task *other = ways + 1; other < ways + TASK_WAYS; other++)
			if (staleness(other) > staleness(task))
				task = other;
	}
	*task = (struct task){ .tid = tid, .pid = pid, .used = ++tasks.clock };
	return task;
}

struct task *task_get(u32 pid, u32 tid)
{
	struct task *task = task_find(tid);

	return task && task->pid == pid ? task : task_renew(pid, tid);
}

void task_reset_maps(struct task *process)
{
	process->maps = 0;
	process->has_maps = true;
	process->doubtful = false;
	process->maps_segment = tasks.segment;
}

void tasks_doubt(void)
{
	for_each_task(task) {
		if (!task->tid)
			continue;
		task->doubtful = true;
		task->name_segment = task->maps_segment = 0;
	}
}

/* Drops the lists of ever fresher processes, until there is room. */
static void make_room_for_maps(void)
{
	for (u32 limit = UINT32_MAX;; limit /= 2) {
		bool dropped = limit == UINT32_MAX;

		for_each_task(task) {
			if (task->maps && staleness(task) >= limit) {
				task->maps = 0;
				task->has_maps = false;
				dropped = true;
			}
		}
		if (!dropped && limit)
			continue;
		for_each_task(task)
			maps_mark(&tasks.maps, task->maps);
		if (maps_sweep(&tasks.maps) || !limit)
			return;
	}
}

static void observe_mmap(const struct record *record, size_t path_offset)
{
	const char *path = record_string(record, path_offset);
	bool has_build_id = record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID;
	struct mmap2_body body = { 0 };
	struct task *process;

	if (!path || record->misc & PERF_RECORD_MISC_MMAP_DATA)
		return;
	memcpy(&body, record->body.at, path_offset);
	process = task_find(body.pid);
	if (!process)
		return;
	process->doubtful |= strlen(path) >= MAP_PATH_SIZE;
	/* Before Linux 5.12 the kernel gives no build ids. Telling the mappings again adds them. */
	if (!has_build_id && body.file.inode && record->layout != &synthesized_layout)
		process->maps_segment = 0;
	while (process->has_maps) {
		map_list list = maps_add(&tasks.maps, process->maps, &body, path, has_build_id);

		if (list) {
			process->maps = list;
			return;
		}
		make_room_for_maps();
	}
}

static void observe_comm(const struct record *record)
{
	const struct comm_body *body = (const void *)record->body.at;
	const char *comm = record_string(record, sizeof(*body));
	struct task *task;

	if (!comm || !body->tid)
		return;
	task = task_get(body->pid, body->tid);
	memset(task->comm, 0, COMM_SIZE);
	memcpy(task->comm, comm, strnlen(comm, COMM_SIZE - 1));
	task->name_segment = tasks.segment;
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
		task->exited = false;
		task_reset_maps(task);
	}
}

/* The child is known to this segment exactly as far as its parent is. */
static void observe_fork(const struct task_body *body)
{
	const struct task *found = task_find(body->ptid);
	struct task parent = found ? *found : (struct task){ 0 }, *child;

	found = task_find(body->ppid);
	if (found && body->pid == body->tid) {
		parent.maps = found->maps;
		parent.has_maps = found->has_maps;
		parent.doubtful = found->doubtful;
		parent.maps_segment = found->maps_segment;
	} else {
		parent.maps = 0;
		parent.has_maps = false;
		parent.maps_segment = 0;
	}
	child = task_renew(body->pid, body->tid);
	parent.tid = child->tid;
	parent.pid = child->pid;
	parent.used = child->used;
	parent.exited = false;
	parent.failed_segment = 0;
	*child = parent;
}

void tasks_observe(const struct record *record)
{
	const struct task_body *body = (const void *)record->body.at;
	bool names_a_task = record->body.size >= sizeof(*body) && body->tid;
	struct task *task;

	switch (record->type) {
	case PERF_RECORD_MMAP:
		observe_mmap(record, sizeof(struct mmap_body));
		break;
	case PERF_RECORD_MMAP2:
		observe_mmap(record, sizeof(struct mmap2_body));
		break;
	case PERF_RECORD_COMM:
		observe_comm(record);
		break;
	case PERF_RECORD_FORK:
		if (names_a_task)
			observe_fork(body);
		break;
	case PERF_RECORD_EXIT:
		task = names_a_task ? task_find(body->tid) : NULL;
		if (task)
			task->exited = true;
		break;
	case PERF_RECORD_LOST:
		tasks.saw_loss = true;
		break;
	default:
		break;
	}
}
