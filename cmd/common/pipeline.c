// SPDX-License-Identifier: MIT
#include "cmd/common/pipeline.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <sched.h>
#include <unistd.h>

#include "cmd/common/child.h"
#include "cmd/common/crashes.h"
#include "cmd/common/on_incident.h"
#include "cmd/common/recording.h"
#include "cmd/common/service.h"
#include "cmd/common/stop.h"
#include "cmd/common/target.h"
#include "cmd/common/triggers.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "drivers/describe/describers.h"
#include "drivers/describe/kernel_lookups.h"
#include "drivers/kernel/permission.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/ftrace.h"
#include "drivers/source/last_boot.h"
#include "drivers/source/sources.h"
#include "os/clock.h"

/* Per CPU: a perf buffer, and two of ftrace's. Two more are the kernel log and the spans. */
#define MAX_LANES \
	(CONFIG_MAX_CPUS * (IS_ENABLED(CONFIG_FTRACE) ? 3 : 1) + 1 + IS_ENABLED(CONFIG_SPANS))
#define NAME_BYTES_PER_EVENT 48
#define COMMAND_LINE_MAX     200

struct pipeline pipeline;

/* With recording.c and the sources' own tables, this is all the memory that mote will ever use. */
static struct event events[CONFIG_MAX_EVENTS];
static char event_names[CONFIG_MAX_EVENTS * NAME_BYTES_PER_EVENT];
static struct tasks tasks;
static struct task task_table[ALIGN_UP(CONFIG_MAX_TASKS, TASK_WAYS)];
static struct map map_table[CONFIG_MAX_MAPS];
static struct mapped_file file_table[CONFIG_MAX_FILES];
static struct merge_slot merge_slots[MAX_LANES];
static struct pollfd polls[MAX_LANES + LOOP_MAX_WAKERS];

/* ftrace and BPF come before perf, since they add events and take over others. */
static const struct source *const sources[] = {
	&signals_source,
#if IS_ENABLED(CONFIG_SPANS)
	&span_source,
#endif
#if IS_ENABLED(CONFIG_FTRACE)
	&ftrace_source,
#endif
#if IS_ENABLED(CONFIG_BPF_OUTPUT)
	&bpf_source,
#endif
#if IS_ENABLED(CONFIG_TRACE_ARGUMENTS)
	&argument_source,
#endif
#if IS_ENABLED(CONFIG_PERF)
	&perf_source,
#endif
#if IS_ENABLED(CONFIG_OFF_CPU)
	&off_cpu_source,
#endif
#if IS_ENABLED(CONFIG_CMD_TRACE)
	&syscall_source,
#endif
#if IS_ENABLED(CONFIG_KERNEL_SYMBOLS)
	&kernel_lookup_source,
#endif
#if IS_ENABLED(CONFIG_KMSG)
	&kmsg_source,
#endif
#if IS_ENABLED(CONFIG_CRASHES)
	&crash_source,
#endif
#if IS_ENABLED(CONFIG_VITALS)
	&vitals_source,
#endif
#if IS_ENABLED(CONFIG_EXITS)
	&exits_source,
#endif
#if IS_ENABLED(CONFIG_BOOT_ENDS)
	&pstore_source,
	&watchdog_source,
#endif
#if IS_ENABLED(CONFIG_LOGBOOK)
	&wall_clock_source,
#endif
#if IS_ENABLED(CONFIG_DAEMON)
	&service_source,
#endif
#if IS_ENABLED(CONFIG_ON_INCIDENT)
	&on_incident_source,
#endif
	NULL,
};

/* One huge page would make 2 MiB of tables resident, of which a few bytes may be in use. */
static void refuse_huge_pages(void)
{
	extern char edata[], end[];
	char *start = edata - (uintptr_t)edata % getpagesize();

	madvise(start, end - start, MADV_NOHUGEPAGE);
}

void pipeline_init(char **argv)
{
	static char command_line[COMMAND_LINE_MAX];
	struct buf line;

	/* Ahead of the first write to any table. */
	if (!IS_ENABLED(CONFIG_TINY))
		refuse_huge_pages();
	line = buf_init(command_line, sizeof(command_line));
	for (; *argv; argv++)
		buf_printf(&line, line.length ? " %s" : "%s", *argv);
	plan.command_line = command_line;
	plan.clock = CLOCK_MONOTONIC;
	plan.events = events;
	plan.max_events = ARRAY_SIZE(events);
	plan.names = event_names;
	plan.names_left = sizeof(event_names);
}

/* musl's sched_setscheduler() refuses, as the call is for one thread. Later threads inherit it. */
static int raise_priority(void)
{
	if (!IS_ENABLED(CONFIG_DAEMON) || !pipeline.priority ||
	    !syscall(SYS_sched_setscheduler, 0, SCHED_FIFO, &pipeline.priority))
		return 0;
	return fail(errno, "cannot run at priority %u: %m\n%s", pipeline.priority,
		    errno == EPERM ? permission_cure("run as root") : "give 1 to 99");
}

static int started(void)
{
	if (IS_ENABLED(CONFIG_DAEMON) && pipeline.started)
		return pipeline.started();
	return plan.target.child ? child_start() : 0;
}

static void opened(void)
{
	if (IS_ENABLED(CONFIG_DAEMON) && pipeline.opened)
		pipeline.opened();
}

static int run(struct output *text)
{
	static const struct loop_ops ops = { clock_read, poll, started, opened };
	struct loop *loop = &pipeline.loop;
	int error;

	tasks.table = task_table;
	tasks.size = ARRAY_SIZE(task_table);
	tasks.maps = (struct maps){ map_table, file_table, CONFIG_MAX_MAPS, CONFIG_MAX_FILES, 0 };
	loop->ops = &ops;
	loop->sources = sources;
	loop->output = plan.recording ? recording_output(loop) : text;
	loop->tasks = &tasks;
	loop->merge = (struct merge){ merge_slots, 0, MAX_LANES };
	loop->polls = polls;
	loop->events = events;
	loop->nr_events = &plan.nr_events;
	loop->clock = plan.clock;
	loop->delay = plan.delay;
	loop->stop_after = plan.stop_after;
	loop->system_wide = plan_is_system_wide();
	loop->starts_on_exec = plan_starts_on_exec();

	plan_add_own_thread(getpid());
	error = plan.recording ? recording_start_background() : 0;
	error = error ?: raise_priority();
	if (!error && plan.recording)
		error = recording_start_foreground();
	return error ?: loop_run(loop);
}

int pipeline_check(char **command)
{
	plan.recording = sink_settings.path;
	if (IS_ENABLED(CONFIG_SPANS) && IS_ENABLED(CONFIG_FTRACE) && !plan.is_daemon)
		plan.spans |= ftrace_markers;
	if (pipeline.loop.flush_time && pipeline.loop.flush_time < NSEC_PER_MSEC)
		return misuse("--flush is too short\ngive at least 1ms");
	return recording_check()		   ?:
		       target_check(command)	   ?:
		       IS_ENABLED(CONFIG_TRIGGERS) ? triggers_check() :
						     0;
}

int pipeline_run(char **command, struct output *text)
{
	int error = pipeline_check(command), status = 0;

	if (IS_ENABLED(CONFIG_ON_INCIDENT) && !error)
		error = on_incident_check() ?: on_incident_start();
	if (!error && *command)
		error = child_prepare(command, plan.recording && !strcmp(sink_settings.path, "-"));
	if (!error)
		error = run(text);
	if (IS_ENABLED(CONFIG_ON_INCIDENT))
		on_incident_end(!error);
	if (plan.target.child)
		status = child_finish();
	if (plan.recording)
		recording_summarize(error);
	return error ?: status;
}
