// SPDX-License-Identifier: MIT
#include "cmd/common/target.h"

#include "cmd/commands.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/proc/proc.h"
#include "drivers/plan.h"
#include "os/stderr.h"

const struct option_entry target_options[] = {
	OPTION(FLAG, "a", "all-cpus", "", &plan.target.all_cpus, "trace the whole system"),
	OPTION(STRING, "C", "cpu", "CPUS", &plan.target.cpus, "trace these CPUs, such as 0,2-3"),
	OPTION(STRING, "p", "pid", "PIDS", &plan.target.pids, "trace these processes"),
	OPTION(STRING, "t", "tid", "TIDS", &plan.target.tids, "trace these threads"),
	OPTION(MSEC, "D", "delay", "MS", &plan.delay, "start tracing after this long"),
	OPTION(TIME, "", "stop-after", "TIME", &plan.stop_after, "stop after this long"),
	OPTION(FLAG, "v", "verbose", "", &messages.verbose, "say what is going on"),
	OPTION_END,
};

static bool is_list(const char *list)
{
	u32 first, last;

	if (!list)
		return true;
	while (scan_range(&list, &first, &last))
		if (!*list)
			return true;
	return false;
}

/* A process lives while its entry has other threads, even if the first one is a zombie. */
static bool is_alive(u32 id)
{
	struct proc_stat stat;

	return proc_read_stat(id, id, &stat) && (!stat.is_zombie || stat.nr_threads > 1);
}

/* The first id in @list that is @alive or not; -1 if there is none. */
static s32 find_task(const char *list, bool alive)
{
	u32 id, last;

	while (list && scan_range(&list, &id, &last))
		for (; id <= last; id++)
			if (is_alive(id) == alive)
				return (s32)id;
	return -1;
}

int target_check(char **command)
{
	const struct target *target = &plan.target;
	bool names_tasks = target->pids || target->tids;
	s32 missing;

	if (!is_list(target->cpus) || !is_list(target->pids) || !is_list(target->tids))
		return misuse("bad list for -C, -p or -t\ngive numbers, such as 1,4-6");
	if (names_tasks && target->all_cpus)
		return misuse("-a traces every task\nleave out -a, or -p and -t");
	if (!names_tasks && !target->all_cpus && !target->cpus && !*command)
		return misuse(
			"nothing to trace\ngive a command, -p PID, or -a for the whole system");
	missing = find_task(target->pids, false);
	if (missing < 0)
		missing = find_task(target->tids, false);
	if (missing >= 0)
		return fail(ESRCH, "there is no task %d\ncheck the id, and that /proc is mounted",
			    missing);
	return 0;
}

bool target_gone(void)
{
	const struct target *target = &plan.target;

	return (target->pids || target->tids) && find_task(target->pids, true) < 0 &&
	       find_task(target->tids, true) < 0;
}
