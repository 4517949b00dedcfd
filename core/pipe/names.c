// SPDX-License-Identifier: MIT
/* Names for live text, out of the task table. */
#include "core/pipe/loop.h"
#include "core/task/tasks.h"

const char *loop_task_name(u32 pid, u32 tid)
{
	const struct task *task = task_find(tid);

	return task && task->pid == pid && task->comm[0] ? task->comm : NULL;
}

const char *loop_mapped_file(u32 pid, u64 address, u64 *offset)
{
	const struct task *process = task_find(pid);
	const struct map *map = process ? maps_find(&tasks.maps, process->maps, address) : NULL;

	if (!map)
		return NULL;
	*offset = address - map->start + map->offset;
	return tasks.maps.files[map->file].path;
}
