// SPDX-License-Identifier: MIT
#include "drivers/crash/crash_capture.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/block/crc32c.h"
#include "core/lib/buf.h"
#include "core/lib/byte_order.h"
#include "drivers/crash/core_pipe.h"
#include "drivers/crash/crash_words.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/proc/build_id.h"
#include "drivers/kernel/proc/proc.h"

#define CODE_MAPS_MAX  1024
#define CODE_FILES_MAX 512
#define AUXV_MAX       512

_Static_assert(MAP_PATH_SIZE <= CRASH_PATH_MAX, "a report has room for each path");

static int take_mapping(void *context, const char *line)
{
	struct crashed_task *task = context;
	struct mmap2_body body;
	const char *path = proc_parse_map(line, &body);

	if (path && body.prot & PROT_EXEC)
		task->code = maps_add(&task->maps, task->code, &body, path, false) ?: task->code;
	return 0;
}

static void name_tasks(struct crash_report *report)
{
	struct crash_head *head = &report->head;
	struct proc_stat stat;
	u32 pid = head->pid = proc_pid_of(head->tid) ?: head->tid;

	memcpy(head->thread, proc_read_stat(pid, head->tid, &stat) ? stat.comm : head->process,
	       COMM_SIZE);
	for (int i = 0; i < CRASH_ANCESTORS && pid; i++) {
		report->ancestors[i] = pid;
		pid = proc_read_stat(pid, pid, &stat) ? stat.ppid : 0;
	}
}

static u64 entry_of(u32 tid, size_t word)
{
	u8 pairs[AUXV_MAX];
	int size = file_read(pairs, sizeof(pairs), "/proc/%u/auxv", tid);

	for (u8 *at = pairs; size > 0 && at + 2 * word <= pairs + size; at += 2 * word)
		if (load_bytes(at, word) == AT_ENTRY)
			return load_bytes(at + word, word);
	return 0;
}

/* Returns the size of what it has put at @out. */
static size_t put_map(const struct crashed_task *task, const struct map *map, bool with_build_id,
		      struct crash_map *out)
{
	const struct mapped_file *file = &task->maps.files[map->file];
	const struct mmap2_body body = { .tid = task->report->head.tid,
					 .start = map->start,
					 .length = map->length,
					 .file = file->id };
	size_t size = strlen(file->path) + 1;

	*out = (struct crash_map){ map->start, map->length, map->offset };
	if (with_build_id)
		build_id_of_mapping(&body, file->path, &out->id);
	memcpy(out->path, file->path, size);
	return sizeof(*out) + ALIGN_UP(size, sizeof(u64));
}

static void put_maps(const struct crashed_task *task, bool with_build_ids)
{
	struct crash_report *report = task->report;
	u8 *start = (u8 *)report + offsetof(struct crash_report, kind);
	u8 *end = (u8 *)report + offsetof(struct crash_report, words) +
		  report->head.nr_words * sizeof(struct crash_word);

	for (u32 i = 0; i < report->head.nr_maps; i++)
		end += put_map(task, task->used[i], with_build_ids, (struct crash_map *)end);
	report->note_size = end - start;
}

static const struct mapped_file *file_of(const struct crashed_task *task, struct crash_word word)
{
	return word.map == CRASH_IN_STACK ? NULL : &task->maps.files[task->used[word.map]->file];
}

/* The host has no file for it, and signal handlers and 32-bit x86 system calls pass through it. */
static void put_vdso(const struct crashed_task *task)
{
	struct crash_report *report = task->report;

	for (u32 i = 0; i < report->head.nr_words && !report->vdso_size; i++) {
		const struct mapped_file *file = file_of(task, report->words[i]);
		const struct map *map;
		ssize_t size;

		if (!file || strcmp(file->path, "[vdso]") != 0)
			continue;
		map = task->used[report->words[i].map];
		size = pread(task->memory, crash_report_vdso(report),
			     min(map->length, CRASH_VDSO_MAX), (off_t)map->start);
		report->vdso_size = max(size, 0);
	}
}

/* Where an overflow strikes is chance, and so is the place of code that a JIT has made. */
static u32 kind_of(const struct crashed_task *task)
{
	const struct crash_head *head = &task->report->head;
	u8 ip = task->core->arch->abi->ip;
	BUF(text, (CRASH_CALLERS_MAX + 2) * CRASH_PATH_MAX);

	buf_printf(&text, "%s %u %u", head->process, head->signal, head->flags & CRASH_OVERFLOW);
	for (u32 i = 0; i < head->nr_words && !(head->flags & CRASH_OVERFLOW); i++) {
		struct crash_word word = task->report->words[i];
		const struct mapped_file *file = file_of(task, word);

		if (file && file->id.inode &&
		    (word.role == CRASH_CALLER || (word.role == CRASH_REGISTER && word.slot == ip)))
			buf_printf(&text, " %x %s", word.offset, file->path);
	}
	return crc32c(text.text, text.length);
}

const struct crash_report *crash_capture(u32 tid, bool with_build_ids)
{
	static struct map maps[CODE_MAPS_MAX];
	static struct mapped_file files[CODE_FILES_MAX];
	static struct crash_report report;
	static struct crashed_task task;
	static struct elf_core core;
	u8 piece[ELF_CORE_PIECE];

	if (!core_pipe_peek(piece, 0) || !elf_core_read_header(&core, arch_dumps, piece) ||
	    !core_pipe_peek(piece, core.notes_at) ||
	    !elf_core_read_notes(&core, &report.head, piece))
		return NULL;
	report.head.tid = tid;
	name_tasks(&report);
	task.report = &report;
	task.core = &core;
	task.memory = file_open(O_RDONLY, "/proc/%u/mem", tid);
	task.entry = entry_of(tid, report.head.word_size);
	task.maps = (struct maps){ maps, files, CODE_MAPS_MAX, CODE_FILES_MAX };
	file_each_line(take_mapping, &task, "/proc/%u/maps", tid);
	crash_stacks_find(task.stacks, core.arch, &report.head, task.memory);
	crash_words_collect(&task);
	report.kind = kind_of(&task);
	put_maps(&task, with_build_ids);
	put_vdso(&task);
	return &report;
}
