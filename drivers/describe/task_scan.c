// SPDX-License-Identifier: MIT
#include "drivers/describe/task_scan.h"

#include <sys/mman.h>

#include "core/lib/scan.h"
#include "core/recorder/emit.h"
#include "drivers/describe/file_ids.h"
#include "drivers/describe/synthetic.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/proc/proc.h"
#include "drivers/plan.h"

struct scan {
	struct loop *loop;
	struct tasks *tasks;
	struct recorder *recorder;
	u32 pid, tid;
	bool has_mappings;
};

static int read_mapping(void *context, const char *line)
{
	struct scan *scan = context;
	struct mmap2_body body;
	const char *path = proc_parse_map(line, &body);
	u16 misc = PERF_RECORD_MISC_USER;

	if (!path || !(body.prot & PROT_EXEC))
		return 0;
	if (!scan->has_mappings)
		task_reset_maps(task_get(scan->tasks, scan->pid, scan->pid));
	scan->has_mappings = true;
	body.pid = scan->pid;
	body.tid = scan->tid;
	if (plan.recording && file_id_find(&body, path))
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	synthesize_mmap2(scan->recorder, scan->tasks, misc, &body, path);
	return 0;
}

/* Through the thread, since a leader that has exited shows no mappings. */
bool scan_mappings(struct tasks *tasks, struct recorder *recorder, u32 pid, u32 tid)
{
	struct scan scan = { .tasks = tasks, .recorder = recorder, .pid = pid, .tid = tid };

	file_each_line(read_mapping, &scan, "/proc/%u/task/%u/maps", pid, tid);
	if (recorder && scan.has_mappings)
		described_add(&recorder->described, SUBJECT_MAPPINGS, pid);
	return scan.has_mappings;
}

static void scan_thread(struct scan *scan, u32 tid)
{
	struct recorder *recorder = scan->recorder;
	u32 pid = scan->pid;
	struct proc_stat stat;

	loop_yield(scan->loop);
	if (!proc_read_stat(pid, tid, &stat))
		return;
	if (recorder) {
		u32 parent = pid == tid ? stat.ppid : pid;
		struct task_body fork = { pid, parent, tid, parent, scan->loop->time };

		emit_sideband(recorder, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, &fork,
			      sizeof(fork));
		described_add(&recorder->described, SUBJECT_TASK_NAME, tid);
	}
	synthesize_comm(recorder, scan->tasks, pid, tid, stat.comm);
	if (!scan->has_mappings && !stat.is_zombie) {
		scan_mappings(scan->tasks, recorder, pid, tid);
		scan->has_mappings = true;
	}
}

static int visit_thread(void *scan, const char *name)
{
	u64 tid;

	if (parse_number(name, &tid))
		scan_thread(scan, tid);
	return 0;
}

static void scan_process(struct scan *scan, u32 pid)
{
	scan->pid = pid;
	scan->has_mappings = false;
	file_each_entry(visit_thread, scan, "/proc/%u/task", pid);
}

static int visit_process(void *scan, const char *name)
{
	u64 pid;

	if (parse_number(name, &pid))
		scan_process(scan, pid);
	return 0;
}

void scan_renamed(struct loop *loop, struct recorder *recorder)
{
	struct scan scan = { loop, loop->tasks, recorder };
	struct proc_stat stat;

	for_each_task(task, scan.tasks)
		if (task->tid && task->maps && proc_read_stat(task->pid, task->tid, &stat) &&
		    strcmp(stat.comm, task->comm) != 0)
			scan_process(&scan, task->pid);
}

void scan_target(struct loop *loop, struct recorder *recorder)
{
	struct scan scan = { loop, loop->tasks, recorder };
	const char *pids = plan.target.pids, *tids = plan.target.tids;
	u32 id, last;

	if (plan_is_system_wide())
		file_each_entry(visit_process, &scan, "/proc");
	if (plan_traces_child())
		scan_process(&scan, plan.target.child);
	while (pids && scan_range(&pids, &id, &last))
		for (; id <= last; id++)
			scan_process(&scan, proc_pid_of(id));
	while (tids && scan_range(&tids, &id, &last)) {
		for (; id <= last; id++) {
			scan.pid = proc_pid_of(id);
			scan.has_mappings = false;
			scan_thread(&scan, id);
		}
	}
}
