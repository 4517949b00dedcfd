// SPDX-License-Identifier: MIT
#include "drivers/top/hot_spots.h"

#include "drivers/describe/task_scan.h"
#include "drivers/kernel/proc/symbol_table.h"

void hot_spots_clear(struct hot_spots *hot)
{
	hot->files[FILE_KERNEL] = (struct hot_file){ .mapped.path = "[kernel]" };
	hot->files[FILE_UNKNOWN] = (struct hot_file){ .mapped.path = "[unknown]" };
	hot->nr_files = FIRST_MAPPED_FILE;
	hot->nr_spots = hot->nr_lost = 0;
}

static const struct map *mapping_of(struct tasks *tasks, const struct sample *sample)
{
	struct task *process;

	if ((s32)sample->pid <= 0)
		return NULL;
	process = task_get(tasks, sample->pid, sample->pid);
	if (!process->has_maps || process->doubtful) {
		scan_mappings(tasks, NULL, sample->pid, sample->tid);
		process = task_get(tasks, sample->pid, sample->pid);
		/* Nor would /proc know more at its next sample. */
		process->has_maps = true;
		process->doubtful = false;
	}
	return maps_find(&tasks->maps, process->maps, sample->ip);
}

static u32 file_of(struct hot_spots *hot, const struct mapped_file *mapped)
{
	for (u32 i = FIRST_MAPPED_FILE; i < hot->nr_files; i++)
		if (hot->files[i].mapped.id.inode == mapped->id.inode &&
		    !strcmp(hot->files[i].mapped.path, mapped->path))
			return i;
	if (hot->nr_files == HOT_FILES_MAX)
		return FILE_UNKNOWN;
	hot->files[hot->nr_files] = (struct hot_file){ .mapped = *mapped };
	return hot->nr_files++;
}

static void count(struct hot_spots *hot, u32 index, u64 offset, const struct sample *sample)
{
	struct hot_file *file = &hot->files[index];
	struct hot_spot *spot = hot->spots;
	u32 below;

	file->time += sample->period;
	if (index == FILE_UNKNOWN)
		return;
	while (index--)
		spot += hot->files[index].nr_spots;
	below = count_below(spot, sizeof(*spot), file->nr_spots, offset);
	spot += below;
	if (below == file->nr_spots || spot->offset != offset) {
		if (hot->nr_spots == ARRAY_SIZE(hot->spots))
			return;
		memmove(spot + 1, spot, (hot->spots + hot->nr_spots++ - spot) * sizeof(*spot));
		*spot = (struct hot_spot){ .offset = offset };
		file->nr_spots++;
	}
	spot->time += sample->period;
	spot->idle_task_time += sample->pid ? 0 : sample->period;
}

void hot_spots_add(struct hot_spots *hot, struct tasks *tasks, const struct record *record)
{
	const struct sample *sample = &record->sample;
	const struct map *map;
	u32 index;

	if (!record_is_sample(record)) {
		hot->nr_lost += record_lost_count(record);
	} else if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
		count(hot, FILE_KERNEL, sample->ip, sample);
	} else if ((map = mapping_of(tasks, sample))) {
		index = file_of(hot, &tasks->maps.files[map->file]);
		hot->files[index].tid = sample->tid;
		hot->files[index].start = map->start;
		hot->files[index].length = map->length;
		count(hot, index, sample->ip - map->start + map->offset, sample);
	} else {
		count(hot, FILE_UNKNOWN, 0, sample);
	}
}
