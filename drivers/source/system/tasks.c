// SPDX-License-Identifier: MIT
/*
 * Names and mappings of tasks: at the start for all that exist, and again in each segment ahead of
 * a task's first sample there. They come from the task table, or from /proc where that forgot.
 */
#include <string.h>
#include <sys/mman.h>

#include "core/lib/scan.h"
#include "core/pipe/loop.h"
#include "core/pipe/plan.h"
#include "core/pipe/run.h"
#include "core/task/tasks.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/proc/build_id.h"
#include "drivers/kernel/proc/proc.h"
#include "drivers/source/sources.h"
#include "drivers/source/system/sideband.h"

/* Reading /proc after every loss would feed the storm that caused it. */
#define REREAD_INTERVAL NSEC_PER_SEC

struct ids {
	u32 pid, tid;
	bool found;
};

static u64 unnamed_samples;

static void emit_mapping(const struct ids *ids, struct mmap2_body *body, const char *path,
			 bool has_build_id, bool observe)
{
	u16 misc = PERF_RECORD_MISC_USER;

	body->pid = ids->pid;
	body->tid = ids->tid;
	if (has_build_id || build_id_of_mapping(body, path, &body->file))
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	emit_mmap2(misc, body, path, observe);
}

static int read_mapping(void *context, const char *line)
{
	struct ids *ids = context;
	struct mmap2_body body;
	const char *path = proc_parse_map(line, &body);

	if (!path || !(body.prot & PROT_EXEC))
		return 0;
	if (!ids->found)
		task_reset_maps(task_get(ids->pid, ids->pid));
	ids->found = true;
	emit_mapping(ids, &body, path, false, true);
	return 0;
}

/* Through the thread, since a leader that has exited shows no mappings. */
static bool read_mappings(u32 pid, u32 tid)
{
	struct ids ids = { pid, tid, false };

	file_each_line(read_mapping, &ids, "/proc/%u/task/%u/maps", pid, tid);
	return ids.found;
}

static void repeat_mapping(void *context, const struct map *map, const struct mapped_file *file)
{
	struct mmap2_body body = {
		.start = map->start,
		.length = map->length,
		.offset = map->offset,
		.file = file->id,
		.prot = map->prot,
		.flags = map->flags,
	};

	emit_mapping(context, &body, file->path, file->has_build_id, false);
}

static bool tell_name(u32 pid, u32 tid)
{
	struct task *task = task_get(pid, tid);
	struct proc_stat stat;

	if (task->name_segment == tasks.segment)
		return task->comm[0];
	task->name_segment = tasks.segment;
	if ((!task->comm[0] || task->doubtful) && proc_read_stat(pid, tid, &stat))
		emit_comm(pid, tid, stat.comm, true);
	else if (task->comm[0])
		emit_comm(pid, tid, task->comm, false);
	return task->comm[0];
}

/* With @for_table the table must have them too, even if the segment already does. */
static bool tell_mappings(u32 pid, u32 tid, bool for_table)
{
	struct task *process = task_get(pid, pid);
	struct ids ids = { pid, tid, false };

	if (process->maps_segment == tasks.segment && (process->has_maps || !for_table))
		return true;
	if (process->failed_segment == tasks.segment)
		return false;
	if ((!process->has_maps || process->doubtful) && read_mappings(pid, tid))
		return true;
	if (!process->has_maps) {
		process->failed_segment = tasks.segment;
		return false;
	}
	process->maps_segment = tasks.segment;
	maps_each(&tasks.maps, process->maps, repeat_mapping, &ids);
	return true;
}

static bool has_user_address(const struct record *record)
{
	const struct sample *sample = &record->sample;
	struct words chain = sample->chain;

	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER ||
	    sample->user_abi)
		return true;
	for (u32 i = chain.nr; i--;)
		if (chain.at[i] >= PERF_CONTEXT_MAX)
			return chain.at[i] == PERF_CONTEXT_USER && i + 1 < chain.nr;
	return false;
}

static void annotate(const struct record *record)
{
	static u64 reread_at;
	u32 pid = record->sample.pid, tid = record->sample.tid;
	bool told;

	if (tasks.saw_loss && loop.time >= reread_at) {
		tasks.saw_loss = false;
		reread_at = loop.time + REREAD_INTERVAL;
		tasks_doubt();
	}
	/* The idle task has no entry in /proc, and a task at the very end of its exit has no id. */
	if ((s32)pid <= 0 || (s32)tid <= 0)
		return;
	told = tell_name(pid, tid);
	if (has_user_address(record))
		told &= tell_mappings(pid, tid, record->sample.stack_size);
	unnamed_samples += !told;
}

static void settle(bool last)
{
	(void)last;
	if (unnamed_samples)
		emit_note(NOTE_LOSS, unnamed_samples, LOSS_NAMES, NULL, 0);
	unnamed_samples = 0;
}

static void synthesize_thread(struct ids *process, u32 tid)
{
	u32 pid = process->pid;
	struct proc_stat stat;
	struct task_body fork;

	if (!proc_read_stat(pid, tid, &stat))
		return;
	fork = (struct task_body){ pid, pid == tid ? stat.ppid : pid, tid, 0, loop.time };
	fork.ptid = fork.ppid;
	emit_sideband(PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, &fork, sizeof(fork));
	emit_comm(pid, tid, stat.comm, true);
	if (!process->found && !stat.is_zombie) {
		read_mappings(pid, tid);
		process->found = true;
	}
}

static int visit_thread(void *process, const char *name)
{
	u64 tid;

	if (parse_number(name, &tid))
		synthesize_thread(process, tid);
	return 0;
}

static void synthesize_process(u32 pid)
{
	struct ids process = { .pid = pid };

	file_each_entry(visit_thread, &process, "/proc/%u/task", pid);
}

static int visit_process(void *unused, const char *name)
{
	u64 pid;

	(void)unused;
	if (parse_number(name, &pid))
		synthesize_process(pid);
	return 0;
}

static void synthesize(void)
{
	const char *pids = plan.target.pids, *tids = plan.target.tids;
	u32 id, last;

	if (plan_is_system_wide())
		file_each_entry(visit_process, NULL, "/proc");
	if (plan_traces_child())
		synthesize_process(plan.target.child);
	while (pids && scan_range(&pids, &id, &last))
		for (; id <= last; id++)
			synthesize_process(proc_pid_of(id));
	while (tids && scan_range(&tids, &id, &last))
		for (; id <= last; id++)
			synthesize_thread(&(struct ids){ .pid = proc_pid_of(id) }, id);
}

const struct source tasks_source = {
	.synthesize = synthesize,
	.annotate = annotate,
	.settle = settle,
};
