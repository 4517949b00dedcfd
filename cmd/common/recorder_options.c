// SPDX-License-Identifier: MIT
/* The options that say which records are kept, and when they are stored. */
#include "cmd/commands.h"
#include "cmd/common/incident_runner.h"
#include "cmd/common/keep.h"
#include "cmd/common/pipeline.h"
#include "cmd/common/recording.h"
#include "cmd/common/triggers.h"
#include "drivers/describe/tags.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/ftrace.h"
#include "drivers/source/sources.h"
#include "drivers/source/vitals_source.h"

static int want_kmsg(const char *unused)
{
	(void)unused;
	if (IS_ENABLED(CONFIG_KMSG))
		kmsg_mode = KMSG_FROM_NOW;
	return 0;
}

const struct option_entry recorder_options[] = {
	OPTION(TIME, "", "flush", "TIME", &pipeline.loop.flush_time,
	       "write this often (default 1s, and longer with --keep)"),
	OPTION_IF(LOGBOOK, CALL, NEWER, "keep", "TIME", keep_set_time,
		  "thin what is old, so that the ring reaches back this far"),
	OPTION_IF(LOGBOOK, CALL, NEWER, "detail", "WHERE", keep_set_detail,
		  "ring, or ram to store only the logbook and incidents"),
	OPTION_IF(VITALS, TIME, NEWER, "vitals", "TIME", &plan.vitals_interval,
		  "read CPU time, memory, disks and processes this often"),
	OPTION_IF(VITALS, CALL, NEWER, "watch", "NAME=PATH", vitals_source_watch,
		  "and the first number in this file"),
	OPTION_IF(TAGS, CALL, NEWER, "tag", "KEY=VALUE", tag_add,
		  "say this about the device in every segment"),
	OPTION_IF(TAGS, CALL, NEWER, "tag-file", "KEY=PATH", tag_add_file,
		  "the same, with a file's first line, or PATH:VARIABLE"),
	OPTION_IF(CRASHES, FLAG, NEWER, "crashes", "", &plan.crashes,
		  "record each fatal signal as an incident, with its stack"),
	OPTION_IF(EXITS, FLAG, NEWER, "exits", "", &plan.exits,
		  "record how the system's processes end, and their restarts"),
	OPTION_IF(THINNING, TIME, "", "time-resolution", "TIME", &recording.detail.time_resolution,
		  "round times down to this, such as 1us, to save space"),
	OPTION_IF(KERNEL_SYMBOLS, FLAG, "", "no-symbols", "", &plan.no_symbols,
		  "leave out the names of kernel functions"),
	OPTION_IF(GATE, STRING, "", "switch-on", "EVENT", &pipeline.loop.gate.switch_on,
		  "keep nothing until this event"),
	OPTION_IF(GATE, STRING, "", "switch-off", "EVENT", &pipeline.loop.gate.switch_off,
		  "keep nothing after this event"),
	OPTION_IF(GATE, FLAG, "", "show-on-off-events", "", &pipeline.loop.gate.show_switches,
		  "keep those two events as well"),
	OPTION_IF(GATE, NUMBER, "", "max-events", "N", &pipeline.loop.gate.max_events,
		  "stop after N events"),
	OPTION_IF(TRIGGERS, CALL, "", "trigger", "EVENT", trigger_add,
		  "EVENT, A..B, wakeup:TASK, syscall:NAME, span:NAME, log:TEXT, vitals:RULE"),
	OPTION_IF(TRIGGERS, CALL, "", "longer-than", "TIME", trigger_set_limit,
		  "the delay at which the last trigger fires"),
	OPTION_IF(TRIGGERS, CALL, "", "before", "TIME", trigger_set_before,
		  "how much to store before a trigger (5s)"),
	OPTION_IF(TRIGGERS, CALL, "", "after", "TIME", trigger_set_after, "and after it (1s)"),
	OPTION_IF(ON_INCIDENT, STRING, NEWER, "on-incident", "COMMAND", &runner_settings.command,
		  "run this once an incident is on storage"),
	OPTION_IF(ON_INCIDENT, TIME, NEWER, "on-incident-interval", "TIME",
		  &runner_settings.interval, "the least time between its runs (1m)"),
	OPTION_IF(ON_INCIDENT, TIME, NEWER, "on-incident-timeout", "TIME", &runner_settings.timeout,
		  "kill it after this long (1h)"),
	OPTION_IF(KMSG, CALL, "", "kmsg", "", want_kmsg, "put the kernel log on the timeline"),
	OPTION_IF(SPANS, FLAG, NEWER, "spans", "", &plan.spans,
		  "and what programs write with mote_spans.h"),
	OPTION_IF(FTRACE, FLAG, "", "markers", "", &ftrace_markers,
		  "and that, with writes to trace_marker"),
	OPTION_IF(DAEMON, UINT, "", "realtime", "PRIO", &pipeline.priority,
		  "run at this SCHED_FIFO priority"),
	OPTION_END,
};
