// SPDX-License-Identifier: MIT
/* mote record: samples, any other events, and the vitals into a sink. */
#include "cmd/commands.h"
#include "cmd/common/pipeline.h"
#include "cmd/common/recording.h"
#include "core/lib/message.h"
#include "drivers/describe/warnings.h"
#include "drivers/plan.h"
#include "drivers/source/perf/off_cpu.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/sources.h"

#define DEFAULT_RING "mote.ring"
/* Whether anything sets plan.no_samples. */
#define MAY_NOT_SAMPLE \
	(IS_ENABLED(CONFIG_VITALS) || IS_ENABLED(CONFIG_DAEMON) || !IS_ENABLED(CONFIG_PERF))

static bool has_events(bool of_triggers)
{
	for_each_event(event)
		if (event->is_trigger == of_triggers)
			return true;
	return false;
}

static bool watches_system(void)
{
	return plan.vitals_interval || (IS_ENABLED(CONFIG_CRASHES) && plan.crashes);
}

static bool records_more_than_samples(void)
{
	return watches_system() || (IS_ENABLED(CONFIG_EXITS) && plan.exits) ||
	       (IS_ENABLED(CONFIG_SPANS) && plan.spans) || (IS_ENABLED(CONFIG_KMSG) && kmsg_mode);
}

/* One config file should serve a whole fleet, whatever each device's kernel has. */
static void do_without_perf(void)
{
	const char *cause = IS_ENABLED(CONFIG_PERF) ? "this kernel has no perf events" :
						      "this build has no CONFIG_PERF";

	if (plan.no_samples || !records_more_than_samples() || has_events(true) ||
	    (IS_ENABLED(CONFIG_PERF) && (!pipeline.started || perf_probe("cpu-clock") != -ENOSYS)))
		return;
	say("recording no samples, as %s", cause);
	warning_add("there are no samples, as %s", cause);
	plan.nr_events = 0;
	plan.no_samples = true;
}

static int choose_events(void)
{
	if (IS_ENABLED(CONFIG_DAEMON) || !IS_ENABLED(CONFIG_PERF))
		do_without_perf();
	if (!plan.no_samples && !IS_ENABLED(CONFIG_PERF))
		return not_built("sampling", "PERF");
	if (!MAY_NOT_SAMPLE || !plan.no_samples)
		return has_events(false) ? 0 : perf_add_default_event();
	if (plan.nr_events)
		return misuse("--no-samples opens no event, and '%s' is one\nleave out either",
			      plan.events[0].name);
	if (!records_more_than_samples())
		return misuse(
			"--no-samples leaves nothing to record\nadd --vitals TIME, --kmsg or --spans");
	return 0;
}

static int choose_waits(bool has_command)
{
	if (!IS_ENABLED(CONFIG_OFF_CPU) || !off_cpu_request.wanted)
		return 0;
	if (pipeline.started && (plan.no_samples || perf_probe("sched:sched_waking"))) {
		say("recording no waits, as the scheduler's tracepoints cannot be opened");
		warning_add(
			"there are no waits, as the scheduler's tracepoints could not be opened");
		off_cpu_request.wanted = false;
		return 0;
	}
	if (plan.no_samples)
		return misuse("--no-samples opens no event, and --off-cpu needs some\n"
			      "leave out either");
	return off_cpu_add_events(has_command);
}

static int record(int argc, char **argv)
{
	struct target *target = &plan.target;

	if (!sink_settings.path)
		sink_settings.path = DEFAULT_RING;
	if (watches_system() && !argc && !target->pids && !target->tids && !target->cpus)
		target->all_cpus = true;
	return pipeline_check(argv)	  ?:
		       choose_events()	  ?:
		       choose_waits(argc) ?:
					    pipeline_run(argv, NULL);
}

static const struct option_entry own_options[] = {
	OPTION_IF(VITALS, FLAG, NEWER, "no-samples", "", &plan.no_samples,
		  "open no perf event: only the vitals, the log and marks"),
	OPTION_IF(OFF_CPU, CALL, NEWER, "off-cpu", "[MIN]", off_cpu_set_min,
		  "the stack and the waker of each wait longer than MIN (1ms)"),
	OPTION_END,
};

const struct command record_command = {
	.name = "record",
	.usage = "[-- COMMAND]",
	.summary = "record samples and events; without -o, into " DEFAULT_RING,
	.options = OPTION_TABLES(event_options, sample_options, target_options, sink_options,
				 recorder_options, own_options),
	.runs_command = true,
	.run = record,
};
