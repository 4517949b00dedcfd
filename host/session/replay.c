// SPDX-License-Identifier: MIT
#include "host/session/replay.h"

#include <string.h>

#include "core/lib/message.h"
#include "host/session/filter.h"
#include "host/session/hits.h"
#include "host/session/machine.h"
#include "host/session/reader.h"
#include "host/session/sideband.h"
#include "host/session/survey.h"

#define FIRST_FACT "version="

struct playing {
	struct session *session;
	const struct replay *replay;
	struct place place; /* of the record that is being read */
	struct order *order;
	struct counters *counters;
	struct filter filter;
};

static bool is_damage(const struct record *record)
{
	size_t size;
	const struct note *note = record->type == NOTE_LOSS ? note_of(record, &size) : NULL;

	return note && note->b == LOSS_DAMAGE;
}

static bool starts_segment(const struct record *record)
{
	size_t size;
	const struct note *note = record->type == NOTE_INFO ? note_of(record, &size) : NULL;

	return note && size >= strlen(FIRST_FACT) &&
	       !memcmp(note->data, FIRST_FACT, strlen(FIRST_FACT));
}

static int give_hit(void *context, struct hit *hit)
{
	struct playing *playing = context;
	const struct replay *replay = playing->replay;

	hit->wanted = filter_wants(&playing->filter, hit);
	if (!hit->wanted && !replay->unwanted_hits)
		return 0;
	return replay->hit(replay->context, hit);
}

static int give_record(void *context, struct record *record, const struct place *place)
{
	struct playing *playing = context;
	struct session *session = playing->session;
	const struct replay *replay = playing->replay;
	unsigned int index = record->layout ? record->layout->event : NO_EVENT;
	int result;

	if (!replay->unwanted_hits && filter_is_exhausted(&playing->filter))
		return REPLAY_STOP;
	session->time = place->time;
	session->offset = place->offset;
	record->event = index < session->nr_events ? &session->events[index] : NULL;
	if (!record_is_sample(record)) {
		sideband_act(session, record);
		/* Between the windows of triggers, whole segments are left out. */
		if (is_damage(record) || (session->survey->triggers && starts_segment(record)))
			counters_forget(playing->counters);
	}

	result = replay->record ? replay->record(replay->context, record) : 0;
	if (result || !replay->hit || !record_is_sample(record) || !record->event)
		return result;
	return hits_of_sample(session, playing->counters, record, place->thinning, give_hit,
			      playing);
}

/* The factor goes by the order of the stream. Where it may have been missed, it is told again. */
static void follow_thinning(struct place *place, const struct record *record)
{
	size_t size;
	const struct note *note = note_of(record, &size);

	if (note && record->type == NOTE_THINNING)
		place->thinning = CLAMP(note->a, 1, UINT32_MAX);
	else if (note && (is_damage(record) || starts_segment(record)))
		place->thinning = 1;
}

static int take_record(void *context, struct record *record)
{
	struct playing *playing = context;
	struct place *place = &playing->place;
	int result;

	place->time = record_time(record, place->time);
	follow_thinning(place, record);
	result = playing->replay->stream_order ? give_record(playing, record, place) :
						 order_put(playing->order, record, place);
	place->index++;
	if (playing->replay->record && !is_damage(record))
		place->offset += record_size(record);
	return result;
}

static int play(struct playing *playing)
{
	struct session *session = playing->session;
	int result;

	machine_reset(session);
	playing->order = order_new(&session->survey->disorder, give_record, playing);
	playing->counters = counters_new(session);
	if (session->totals.wrapped)
		counters_forget(playing->counters);
	result = read_recording(&session->input->recordings[session->recording], "analysing",
				take_record, playing);
	counters_free(playing->counters);
	if (order_free(playing->order))
		survey_notice(session, "its records are too far out of order to be sorted fully");
	return result;
}

int session_replay(struct session *session, const struct replay *replay)
{
	struct playing playing = { session, replay, .place.thinning = 1 };
	int result = filter_init(&playing.filter, session);

	if (!result)
		result = play(&playing);
	filter_clear(&playing.filter);
	if (result < 0)
		return result;
	session_warn(session);
	return 0;
}
