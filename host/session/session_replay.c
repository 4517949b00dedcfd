// SPDX-License-Identifier: MIT
#include "host/session/session_replay.h"

#include "core/codec/record_swap.h"
#include "core/lib/message.h"
#include "host/session/filter.h"
#include "host/session/first_pass.h"
#include "host/session/machine.h"
#include "host/session/occurrences.h"
#include "host/session/record_types.h"

struct playing {
	struct session *session;
	const struct replay *replay;
	u64 offset;
	struct order *order;
	struct counters *counters;
	struct filter filter;
};

/* These are in no stream: the reader and the merge make them. */
static bool is_made_up(const struct record *record)
{
	return is_loss_of(record, LOSS_DAMAGE) || is_loss_of(record, LOSS_TIER_CHANGE);
}

static int give_occurrence(void *context, struct occurrence *occurrence)
{
	struct playing *playing = context;
	const struct replay *replay = playing->replay;

	occurrence->wanted = filter_wants(&playing->filter, occurrence);
	if (!occurrence->wanted && !replay->unwanted_occurrences)
		return 0;
	return replay->occurrence(replay->context, occurrence);
}

static int act_and_give(struct playing *playing, struct record *record)
{
	struct session *session = playing->session;
	const struct replay *replay = playing->replay;
	int result;

	if (!record_is_sample(record)) {
		sideband_act(session, record);
		/* Between the windows of triggers, whole segments are left out. */
		if (is_made_up(record) ||
		    (session->firings->len && !session->in_logbook && starts_segment(record)))
			counters_forget(playing->counters);
	}
	if (session->is_repeat && !replay->repeats)
		return 0;
	result = replay->record ? replay->record(replay->context, record) : 0;
	if (result || !replay->occurrence || !record_is_sample(record) || !record->event)
		return result;
	return occurrences_of_sample(session, playing->counters, record, session->thinning,
				     give_occurrence, playing);
}

static int give_record(void *context, struct record *record, const struct place *place)
{
	struct playing *playing = context;
	struct session *session = playing->session;
	unsigned int index = record->layout ? record->layout->event : NO_EVENT;
	u64 room[CPU_IS_BIG_ENDIAN ? SWAP_ROOM / sizeof(u64) : 1];
	int result;

	if (!playing->replay->unwanted_occurrences && filter_is_exhausted(&playing->filter))
		return REPLAY_STOP;
	if (place->is_repeat && record_is_sample(record))
		return 0;
	session_move_to(session, place);
	record->event = index < session->nr_events ? &session->events[index] : NULL;
	if (CPU_IS_BIG_ENDIAN && record->event)
		record_swap_payload(record, record->event->layout.tracepoint, room, false);
	if (place->in_logbook)
		machine_swap(session);
	result = act_and_give(playing, record);
	if (place->in_logbook)
		machine_swap(session);
	return result;
}

static int take_record(void *context, struct record *record, const struct place *merged)
{
	struct playing *playing = context;
	struct place place = *merged;

	place.offset = playing->offset;
	if (playing->replay->record && !is_made_up(record))
		playing->offset += record_size(record);
	return playing->replay->stream_order ? give_record(playing, record, &place) :
					       order_put(playing->order, record, &place);
}

static int play(struct playing *playing)
{
	struct session *session = playing->session;
	const struct tier_merge merge = {
		.recording = session_recording(session),
		.label = "analysing",
		.as_stored = playing->replay->stream_order,
		.take = take_record,
		.context = playing,
	};
	int result;

	machine_reset(session);
	playing->order = order_new(&session->first_pass->disorder, give_record, playing);
	playing->counters = counters_new(session);
	if (session->totals.wrapped)
		counters_forget(playing->counters);
	result = tier_merge_run(&merge);
	counters_free(playing->counters);
	if (order_free(playing->order))
		session_add_warning(session,
				    "its records are too far out of order to be sorted fully");
	return result;
}

int session_replay(struct session *session, const struct replay *replay)
{
	struct playing playing = { session, replay };
	int result = filter_init(&playing.filter, session);

	if (!result)
		result = play(&playing);
	filter_clear(&playing.filter);
	if (result < 0)
		return result;
	if (replay->occurrence)
		session_say_tiers(session);
	session_warn(session);
	return 0;
}
