/* SPDX-License-Identifier: MIT */
/*
 * The vDSO has no file on the device, yet unwinding through it needs its tables. mote's own is the
 * one that every task of its ABI has, so a segment gets a copy at the first sample inside one.
 */
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "core/pipe/loop.h"
#include "core/task/tasks.h"
#include "drivers/source/sources.h"

static u32 told_segment;

static bool is_in_vdso(u32 pid, u64 address)
{
	const struct task *process = task_find(pid);
	const struct map *map = process ? maps_find(&tasks.maps, process->maps, address) : NULL;

	return map && !strcmp(tasks.maps.files[map->file].path, "[vdso]");
}

static void emit_vdso(void)
{
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size;

	told_segment = tasks.segment;
	if (!image)
		return;
	/* The section headers come last. */
	size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	emit_file("vdso", 0, size, image, size);
}

static void annotate(const struct record *record)
{
	const struct sample *sample = &record->sample;
	bool wanted;

	if (told_segment == tasks.segment)
		return;
	/* A stack copy may pass through it anywhere: signal handlers return there. */
	wanted = sample->stack_size ||
		 ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER &&
		  is_in_vdso(sample->pid, sample->ip) && !symbols_disabled);
	if (wanted)
		emit_vdso();
}

const struct source vdso_source = {
	.annotate = annotate,
};
