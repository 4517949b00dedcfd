// SPDX-License-Identifier: MIT
/* The options that say which records are kept, and when they are stored. */
#include "cmd/commands.h"
#include "cmd/common/pipeline.h"
#include "cmd/common/triggers.h"
#include "core/pipe/plan.h"
#include "core/pipe/recorder.h"
#include "drivers/source/ftrace/ftrace.h"
#include "drivers/source/sources.h"

bool symbols_disabled;

static int want_kmsg(const char *unused)
{
	(void)unused;
	if (IS_ENABLED(CONFIG_KMSG))
		kmsg_mode = KMSG_FROM_NOW;
	return 0;
}

const struct option_entry recorder_options[] = {
	OPTION(TIME, "", "flush", "TIME", &plan.flush_time, "write this often (default 1s)"),
	OPTION_IF(THINNING, TIME, "", "time-resolution", "TIME", &recorder.time_resolution,
		  "round times down to this, such as 1us, to save space"),
	OPTION_IF(KERNEL_SYMBOLS, FLAG, "", "no-symbols", "", &symbols_disabled,
		  "leave out the names of kernel functions"),
	OPTION_IF(GATE, STRING, "", "switch-on", "EVENT", &gate.switch_on,
		  "keep nothing until this event"),
	OPTION_IF(GATE, STRING, "", "switch-off", "EVENT", &gate.switch_off,
		  "keep nothing after this event"),
	OPTION_IF(GATE, FLAG, "", "show-on-off-events", "", &gate.show_switches,
		  "keep those two events as well"),
	OPTION_IF(GATE, NUMBER, "", "max-events", "N", &gate.max_events, "stop after N events"),
	OPTION_IF(TRIGGERS, CALL, "", "trigger", "EVENT", trigger_add,
		  "store only around EVENT, wakeup:TASK, syscall:NAME or A..B"),
	OPTION_IF(TRIGGERS, CALL, "", "longer-than", "TIME", trigger_set_limit,
		  "the delay at which the last trigger fires"),
	OPTION_IF(TRIGGERS, CALL, "", "before", "TIME", trigger_set_before,
		  "how much to store before a trigger (5s)"),
	OPTION_IF(TRIGGERS, CALL, "", "after", "TIME", trigger_set_after, "and after it (1s)"),
	OPTION_IF(KMSG, CALL, "", "kmsg", "", want_kmsg, "put the kernel log on the timeline"),
	OPTION_IF(FTRACE, FLAG, "", "markers", "", &ftrace_markers, "and writes to trace_marker"),
	OPTION_IF(DAEMON, UINT, "", "realtime", "PRIO", &pipeline.priority,
		  "run at this SCHED_FIFO priority"),
	OPTION_END,
};
