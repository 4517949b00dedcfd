// SPDX-License-Identifier: MIT
/* perf_event_open() has one errno for many causes. The attr mostly tells them apart. */
#include <sys/resource.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/permission.h"
#include "drivers/source/perf/open.h"

/* The highest perf_event_paranoid that lets anybody open @event. */
static int paranoia_allowing(const struct event *event)
{
	if (event_is_tracepoint(event))
		return -1;
	if (event_is_cpu_wide(event))
		return 0;
	return event->own & EVENT_OWN_LEVELS && !event->attr.exclude_kernel ? 1 : 2;
}

static int explain_permission(const struct event *event, int error)
{
	int allowing = paranoia_allowing(event);
	s64 level = 0;

	file_read_number(&level, "/proc/sys/kernel/perf_event_paranoid");
	/* The sysctl binds root only if it lacks CAP_PERFMON, and a seccomp filter gives EPERM. */
	if (level <= allowing || (error == -EPERM && !geteuid()))
		return fail(-error, "no permission to open '%s': %m\n%s", event->name,
			    permission_cure("run as root: the task or a feature is privileged, "
					    "or a policy forbids it"));
	return fail(-error,
		    "no permission to open '%s': kernel.perf_event_paranoid is %lld\n"
		    "%s, or lower it to %d",
		    event->name, level, permission_cure("run as root"), allowing);
}

static bool only_counts(const struct perf_event_attr *attr)
{
	const struct perf_event_attr bare = { .type = attr->type, .config = attr->config };

	return !attr_probe(&bare, false) && attr_probe(&bare, true);
}

/* For what only a build with more than the generic events can ask. */
static const char *special_cause(const struct perf_event_attr *attr, int error)
{
	bool refused = error == -EOPNOTSUPP || error == -EINVAL;

	if (refused && attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return "its PMU has no such branch stack (-b, -j, lbr)";
	if (refused && attr->precise_ip)
		return "its PMU is not that precise\ntry fewer p, or :P";
	if (error == -EOVERFLOW)
		return "--max-stack is above kernel.perf_event_max_stack";
	if (attr->type == PERF_TYPE_BREAKPOINT && error == -ENOSPC)
		return "all hardware breakpoints are in use";
	if (attr->type == PERF_TYPE_BREAKPOINT && refused)
		return "the processor cannot watch that length, alignment or access";
	if (refused && attr->sample_period && only_counts(attr))
		return "its PMU counts, but has no overflow interrupt to sample with\n"
		       "use 'mote stat', or let a timer read it: -e '{cpu-clock,EVENT}:S'";
	return NULL;
}

static const char *cause(const struct event *event, int error)
{
	const char *special = NULL;

	if (IS_ENABLED(CONFIG_EVENT_SYNTAX) || IS_ENABLED(CONFIG_SAMPLE_FIELDS))
		special = special_cause(&event->attr, error);
	if (special)
		return special;
	switch (-error) {
	case ENOENT:
		return "this machine has no such event\ncpu-clock works everywhere";
	case ENOSYS:
		return "this kernel has no perf events\nbuild it with CONFIG_PERF_EVENTS=y";
	case EOPNOTSUPP:
		return "its PMU has no overflow interrupt, or cannot tell user from kernel\n"
		       "count it with 'mote stat', or sample cpu-clock";
	default:
		return NULL;
	}
}

int explain_refusal(const struct event *event, int error)
{
	struct rlimit files;
	const char *why;

	if (HAS_NEWER_FEATURES && fallback_lacking)
		return fail(-error, "cannot open '%s': this kernel does not offer %s for it",
			    event->name, fallback_lacking);
	if (permission_denied(error))
		return explain_permission(event, error);
	if (error == -EMFILE && !prlimit(0, RLIMIT_NOFILE, NULL, &files))
		return fail(EMFILE,
			    "cannot open '%s': the limit of %llu open files is reached\n"
			    "each event takes one per CPU and thread; raise 'ulimit -n'",
			    event->name, (u64)files.rlim_cur);
	why = cause(event, error);
	if (!why)
		return fail(-error, "cannot open '%s': %m", event->name);
	return fail(-error, "cannot open '%s': %pL", event->name, why);
}
