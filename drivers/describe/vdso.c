// SPDX-License-Identifier: MIT
/*
 * The vDSO has no file on the device, yet unwinding through it needs its tables. mote's own is the
 * one that every task of its ABI has, so a segment gets a copy at the first sample inside one.
 * That of 32-bit tasks is read from the first of them that is still alive.
 */
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>

#include "core/recorder/emit.h"
#include "drivers/describe/describers.h"
#include "drivers/plan.h"

#define COMPAT_VDSO_MAX (16 * KIB)

static bool is_vdso(const struct maps *maps, const struct map *map)
{
	return map && !strcmp(maps->files[map->file].path, "[vdso]");
}

static void emit_own(struct recorder *recorder)
{
	const ElfW(Ehdr) *image = NULL;
	size_t size;

	if (described_add(&recorder->described, SUBJECT_VDSO, sizeof(long)))
		image = (const void *)getauxval(AT_SYSINFO_EHDR);
	if (!image)
		return;
	/* The section headers come last. */
	size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	emit_file(recorder, "vdso", 0, size, image, size);
}

static void emit_compat(struct recorder *recorder, const struct task *process, u32 pid)
{
	static u8 image[COMPAT_VDSO_MAX];
	static ssize_t size;
	const struct maps *maps = &recorder->loop->tasks->maps;

	for (map_list i = process->maps; i && size <= 0; i = maps->maps[i].older) {
		const struct map *map = &maps->maps[i];
		struct iovec to = { image, sizeof(image) };
		struct iovec from = { (void *)(uintptr_t)map->start, map->length };

		if (is_vdso(maps, map) && map->start <= UINT32_MAX)
			size = process_vm_readv(pid, &to, 1, &from, 1, 0);
	}
	if (size > 0 && described_add(&recorder->described, SUBJECT_VDSO, sizeof(u32)))
		emit_file(recorder, "vdso32", 0, size, image, size);
}

static bool describe_sample(struct recorder *recorder, const struct record *record)
{
	const struct sample *sample = &record->sample;
	bool in_user = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	bool is_32_bit = sample->user_abi == PERF_SAMPLE_REGS_ABI_32;
	struct tasks *tasks = recorder->loop->tasks;
	const struct task *process;

	/* A stack copy may pass through it anywhere: signal handlers return there. */
	if (!sample->stack_size &&
	    (!in_user || plan.no_symbols || !sample_has(record, PERF_SAMPLE_IP)))
		return sample_has(record, PERF_SAMPLE_STACK_USER);
	process = task_find(tasks, sample->pid);
	if (!process)
		return true;
	if (!sample->stack_size) {
		if (!is_vdso(&tasks->maps, maps_find(&tasks->maps, process->maps, sample->ip)))
			return true;
		is_32_bit = sample->ip <= UINT32_MAX;
	}
	if (is_32_bit && sizeof(long) == sizeof(u64))
		emit_compat(recorder, process, sample->pid);
	else
		emit_own(recorder);
	return true;
}

const struct describer vdso_describer = {
	.describe_sample = describe_sample,
};
