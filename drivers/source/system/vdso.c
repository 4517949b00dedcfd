/* SPDX-License-Identifier: MIT */
/*
 * The vDSO has no file on the device, yet unwinding through it needs its tables. mote's own is the
 * one that every task of its ABI has, so a segment gets a copy at the first sample inside one.
 * That of 32-bit tasks is read from the first of them that is still alive.
 */
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>

#include "core/pipe/loop.h"
#include "core/task/tasks.h"
#include "drivers/source/sources.h"

#define COMPAT_VDSO_MAX (16 * KIB)

static bool is_vdso(const struct map *map)
{
	return map && !strcmp(tasks.maps.files[map->file].path, "[vdso]");
}

static void emit_own(void)
{
	static u32 told_segment;
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size;

	if (told_segment == tasks.segment || !image)
		return;
	told_segment = tasks.segment;
	/* The section headers come last. */
	size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	emit_file("vdso", 0, size, image, size);
}

static void emit_compat(const struct task *process, u32 pid)
{
	static u8 image[COMPAT_VDSO_MAX];
	static u32 told_segment;
	static ssize_t size;

	for (map_list i = process->maps; i && size <= 0; i = tasks.maps.maps[i].older) {
		const struct map *map = &tasks.maps.maps[i];
		struct iovec to = { image, sizeof(image) };
		struct iovec from = { (void *)(uintptr_t)map->start, map->length };

		if (is_vdso(map) && map->start <= UINT32_MAX)
			size = process_vm_readv(pid, &to, 1, &from, 1, 0);
	}
	if (told_segment == tasks.segment || size <= 0)
		return;
	told_segment = tasks.segment;
	emit_file("vdso32", 0, size, image, size);
}

static void annotate(const struct record *record)
{
	const struct sample *sample = &record->sample;
	bool in_user = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	bool is_32_bit = sample->user_abi == PERF_SAMPLE_REGS_ABI_32;
	const struct task *process;

	/* A stack copy may pass through it anywhere: signal handlers return there. */
	if (!sample->stack_size && (!in_user || symbols_disabled))
		return;
	process = task_find(sample->pid);
	if (!process)
		return;
	if (!sample->stack_size) {
		if (!is_vdso(maps_find(&tasks.maps, process->maps, sample->ip)))
			return;
		is_32_bit = sample->ip <= UINT32_MAX;
	}
	if (is_32_bit && sizeof(long) == sizeof(u64))
		emit_compat(process, sample->pid);
	else
		emit_own();
}

const struct source vdso_source = {
	.annotate = annotate,
};
