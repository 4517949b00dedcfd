// SPDX-License-Identifier: MIT
#include "core/recorder/snapshot.h"

#define POLL_INTERVAL (10 * NSEC_PER_MSEC)

void snapshot_follow(struct snapshot *snapshot)
{
	struct tiers *tiers = snapshot->tiers;
	struct loop *loop = tiers->detail->loop;
	/* The loop's time lags behind the request, by the slack of its merge. */
	u64 now = loop->woken_at;

	snapshot->ends_at = now + tiers->window.after;
	snapshot->state = SNAPSHOT_RECORDING;
	loop_wake_within(loop, POLL_INTERVAL);
}

void snapshot_take(struct snapshot *snapshot, const char *reason)
{
	tiers_fire(snapshot->tiers, reason, reason, 0);
	snapshot_follow(snapshot);
}

static enum snapshot_state next_state(struct snapshot *snapshot)
{
	struct tiers *tiers = snapshot->tiers;
	struct lookups *lookups = tiers->lookups;
	struct history *history = tiers->detail->history;
	struct writer *writer = tiers->writer;
	u32 data_losses = snapshot->data_losses;

	if (writer->error)
		return SNAPSHOT_FAILED;
	if (snapshot->state == SNAPSHOT_RECORDING &&
	    tiers->detail->loop->monotonic > snapshot->ends_at) {
		window_advance(&tiers->window);
		snapshot->ticket = lookups ? lookups->request(lookups) : 0;
		return SNAPSHOT_NAMING;
	}
	if (snapshot->state == SNAPSHOT_NAMING && writer->has_sink &&
	    (!lookups || lookups->is_done(lookups, snapshot->ticket, false))) {
		snapshot->ticket = tiers_flush(tiers);
		return history && history_pump(history, false) ? SNAPSHOT_NAMING : SNAPSHOT_WRITING;
	}
	if (snapshot->state == SNAPSHOT_WRITING && writer_has_flushed(writer, snapshot->ticket)) {
		snapshot->data_losses = writer->data_losses;
		return writer->error || snapshot->data_losses != data_losses ? SNAPSHOT_FAILED :
									       SNAPSHOT_STORED;
	}
	return snapshot->state;
}

bool snapshot_poll(struct snapshot *snapshot)
{
	if (snapshot->state > SNAPSHOT_FAILED)
		snapshot->state = next_state(snapshot);
	if (snapshot->state <= SNAPSHOT_FAILED)
		return true;
	loop_wake_within(snapshot->tiers->detail->loop, POLL_INTERVAL);
	return false;
}
