// SPDX-License-Identifier: MIT
/* mote record: samples, or any other events, into a sink. */
#include "cmd/commands.h"
#include "cmd/common/pipeline.h"
#include "cmd/common/target.h"
#include "core/pipe/plan.h"
#include "drivers/source/perf/perf.h"

#define DEFAULT_RING "mote.ring"

static bool has_own_events(void)
{
	for_each_event(event)
		if (!event->is_trigger)
			return true;
	return false;
}

static int record(int argc, char **argv)
{
	int error = target_check(argv);

	(void)argc;
	if (!sink_settings.path)
		sink_settings.path = DEFAULT_RING;
	if (!error && !has_own_events())
		error = perf_add_default_event();
	return error ? error : pipeline_run(argv, NULL);
}

const struct command record_command = {
	.name = "record",
	.usage = "[-- COMMAND]",
	.summary = "record samples and events; without -o, into " DEFAULT_RING,
	.options = OPTION_TABLES(event_options, sample_options, target_options, sink_options,
				 recorder_options),
	.runs_command = true,
	.run = record,
};
