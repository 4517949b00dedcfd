// SPDX-License-Identifier: MIT
#include "drivers/source/spans/app_threads.h"

#include "core/lib/scan.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/proc/proc.h"

#define NR_THREADS 251
/* The kernel's ids have at most 22 bits. */
#define MADE_UP (1u << 30)

struct app_thread {
	u32 pid, own_tid, tid;
};

/* The line has the thread's id in each namespace, the innermost last. */
static int find_own_tid(void *unused, const char *line)
{
	u64 tid = 0;

	if (scan_literal(&line, "NSpid:"))
		while (scan_number(&line, 10, &tid))
			;
	return (int)tid;
}

static int try_thread(void *context, const char *name)
{
	const struct app_thread *wanted = context;
	int own_tid = file_each_line(find_own_tid, NULL, "/proc/%u/task/%s/status", wanted->pid,
				     name);
	u64 tid;

	return own_tid > 0 && (u32)own_tid == wanted->own_tid && parse_number(name, &tid) ?
		       (int)tid :
		       0;
}

static u32 look_up(struct app_thread *thread, bool in_own_namespace)
{
	u32 owner;
	int tid;

	if (in_own_namespace) {
		tid = file_each_entry(try_thread, thread, "/proc/%u/task", thread->pid);
		return max(tid, 0);
	}
	owner = proc_pid_of(thread->own_tid);
	return !owner || owner == thread->pid ? thread->own_tid : 0;
}

u32 app_thread(u32 pid, u32 own_pid, u32 own_tid)
{
	static struct app_thread threads[NR_THREADS];
	u32 key = pid << 8 ^ own_tid;
	struct app_thread *thread = &threads[key % NR_THREADS];

	if (own_tid == own_pid)
		return pid;
	if (thread->pid != pid || thread->own_tid != own_tid) {
		*thread = (struct app_thread){ pid, own_tid };
		thread->tid = look_up(thread, own_pid != pid) ?: MADE_UP | key % MADE_UP;
	}
	return thread->tid;
}
