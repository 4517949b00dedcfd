// SPDX-License-Identifier: MIT
/* The options that choose events. */
#include <string.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "core/lib/message.h"
#include "drivers/kernel/sysfs/cgroup.h"
#include "drivers/plan.h"
#include "drivers/source/perf/perf.h"

static int check_cgroup(const char *path)
{
	int fd = cgroup_open(path);

	if (fd == -ENODEV)
		return fail(ENODEV, "no cgroups are mounted\nmount -t cgroup2 none /sys/fs/cgroup");
	if (fd < 0)
		return fail(
			-fd,
			"cannot open the cgroup '%s': %m\nname it by its path below the mount point",
			path);
	return close(fd);
}

/* As in perf: the names go to the events so far, in order, and a single name to them all. */
static int set_cgroups(const char *names)
{
	static unsigned int next;
	bool single = !strchr(names, ',');

	do {
		size_t length = strcspn(names, ",");
		const char *path = length ? plan_keep(names, length) : NULL;
		int error = path ? check_cgroup(path) : length ? -ENOSPC : 0;

		if (error)
			return error;
		if (next == plan.nr_events)
			return misuse("-G has more cgroups than there are events before it\n"
				      "write -e EVENT -G CGROUP");
		do
			plan.events[next++].cgroup = path;
		while (single && next < plan.nr_events);
		names += length;
	} while (*names++);
	/* The kernel follows a cgroup per CPU, not per task. */
	plan.target.all_cpus = true;
	return 0;
}

const struct option_entry event_options[] = {
	OPTION_IF(PERF, CALL, "e", "event", "EVENTS", perf_add_events, "events, in perf's syntax"),
	OPTION_IF(TRACEPOINTS, CALL, "", "filter", "FILTER", perf_set_filter,
		  "kernel filter for the tracepoints of the last -e"),
	OPTION_IF(CGROUPS, CALL, "G", "cgroup", "PATHS", set_cgroups,
		  "limit the events before it to these cgroups"),
	OPTION(FLAG, "i", "no-inherit", "", &sampling.no_inherit, "do not follow new tasks"),
	OPTION_END,
};
