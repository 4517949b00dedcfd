// SPDX-License-Identifier: MIT
#include "cmd/common/on_incident.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/common/incident_runner.h"
#include "cmd/common/pipeline.h"
#include "cmd/common/recording.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/recorder/snapshot.h"
#include "drivers/source/last_boot.h"

#define UNCLEAN_END  "unclean end"
#define LONGEST_TIME (7 * 86400 * NSEC_PER_SEC)

static pid_t runner;
static int to_runner;
static struct snapshot snapshot;
/* Were later ones to join those on their way to storage, a storm would never let any arrive. */
static struct incident_batch on_the_way, waiting;

static bool is_in_range(u64 time)
{
	return time >= NSEC_PER_SEC && time <= LONGEST_TIME;
}

int on_incident_check(void)
{
	if (!is_in_range(runner_settings.interval) || !is_in_range(runner_settings.timeout))
		return misuse("a time of --on-incident is out of range\ngive from 1s to 7d");
	if (runner_settings.command && !sink_settings.path)
		return misuse("--on-incident needs somewhere for incidents to be stored\nadd -o");
	return 0;
}

static void add_incident(const char *kind, const char *reason)
{
	struct buf text;

	if (waiting.count++)
		return;
	text = buf_init(waiting.kind, sizeof(waiting.kind));
	buf_printf(&text, "%s", kind);
	text = buf_init(waiting.reason, sizeof(waiting.reason));
	buf_printf(&text, "%s", reason);
	loop_wake_within(&pipeline.loop, 0);
}

int on_incident_start(void)
{
	int ends[2];

	if (!runner_settings.command)
		return 0;
	runner = pipe2(ends, O_CLOEXEC | O_NONBLOCK) ? -1 : fork();
	if (runner < 0)
		return fail(errno, "cannot start the process for --on-incident: %m");
	if (!runner)
		runner_serve(ends[0], sink_settings.path, pipeline.started);
	close(ends[0]);
	to_runner = ends[1];
	snapshot.tiers = &recording.tiers;
	recording.tiers.fired = add_incident;
	return 0;
}

/* If the pipe is full, the runner has yet to start for the batches in it, which covers this one. */
static void hand_over(struct incident_batch *batch)
{
	if (batch->count)
		write_all(to_runner, batch, sizeof(*batch));
	batch->count = 0;
}

static void tick(struct loop *loop)
{
	static bool knows_last_end;

	if (runner <= 0)
		return;
	if (waitpid(runner, NULL, WNOHANG)) {
		say("the process for --on-incident has been killed\nstart mote again");
		runner = 0;
		return;
	}
	/* The upload after a panic should have its text. */
	if (!knows_last_end && recording.writer.has_sink &&
	    (!IS_ENABLED(CONFIG_BOOT_ENDS) || pstore_source_is_delivered())) {
		knows_last_end = true;
		if (recording.writer.traits.follows_unclean_end)
			add_incident(UNCLEAN_END, "the recording before this one did not stop");
	}
	if (on_the_way.count && snapshot_poll(&snapshot) && !recording.writer.error)
		hand_over(&on_the_way);
	if (!on_the_way.count && waiting.count) {
		on_the_way = waiting;
		waiting.count = 0;
		snapshot_follow(&snapshot);
	}
}

void on_incident_end(bool is_stored)
{
	if (runner <= 0)
		return;
	if (is_stored) {
		struct incident_batch *first = on_the_way.count ? &on_the_way : &waiting;

		first->count = on_the_way.count + waiting.count;
		hand_over(first);
	}
	close(to_runner);
}

const struct source on_incident_source = {
	.tick = tick,
};
