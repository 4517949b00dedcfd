// SPDX-License-Identifier: MIT
#include "host/session/tier_merge.h"

#include <string.h>

#include "core/text/annotation.h"
#include "host/progress.h"
#include "host/session/record_reader.h"
#include "host/session/repeats.h"

#define FIRST_INFO "version="
#define RAM_INFO   "detail=ram"

struct stream {
	struct reader *reader;
	struct record *record; /* the next, or NULL at the end */
	struct place place;    /* of that record */
	bool follows_skip;
	u64 latest;
};

struct merge {
	const struct tier_merge *setup;
	struct stream detail, logbook;
	struct repeats *repeats;
	u64 index;
	bool has_given;
	/* The detail is unbroken over its stretch. Its segment has no sample later than covered. */
	bool in_stretch, follows_damage, has_ended;
	struct period stretch;
	u64 covered;
	/* From RAM only windows are stored, and the blocks do not show what is left out between. */
	bool only_windows;
	u64 window_end;
};

bool is_loss_of(const struct record *record, u64 cause)
{
	size_t size;
	const struct note *note = record->type == NOTE_LOSS ? note_of(record, &size) : NULL;

	return note && note->b == cause;
}

static bool has_info(const struct record *record, const char *start)
{
	size_t size;
	const struct note *note = record->type == NOTE_INFO ? note_of(record, &size) : NULL;
	const char *found = note ? memmem(note->data, size, start, strlen(start)) : NULL;

	return found && (found == note->data || found[-1] == '\n');
}

bool starts_segment(const struct record *record)
{
	return has_info(record, FIRST_INFO);
}

/* The thinning goes by the order of the stream. Where it may have been missed, it is repeated. */
static int advance(struct stream *stream)
{
	int error = reader_next(stream->reader, &stream->record, &stream->follows_skip);
	const struct record *record = stream->record;
	const struct note *note;
	size_t size;

	if (error || !record)
		return error;
	if (record->sample.time && record->sample.time != NEVER)
		stream->place.time = record->sample.time;
	note = note_of(record, &size);
	if (note && record->type == NOTE_THINNING)
		stream->place.thinning = CLAMP(note->a, 1, UINT32_MAX);
	else if (note && (is_loss_of(record, LOSS_DAMAGE) || starts_segment(record)))
		stream->place.thinning = 1;
	return 0;
}

static int give(struct merge *merge, struct record *record, struct place place)
{
	place.index = merge->index++;
	merge->has_given = true;
	return merge->setup->take(merge->setup->context, record, &place);
}

static int give_change(struct merge *merge, u64 time, bool begins)
{
	struct note_storage storage;
	struct record record;

	note_build(&record, &storage, NOTE_LOSS, time, begins, LOSS_TIER_CHANGE, NULL, 0);
	return give(merge, &record, (struct place){ .time = time, .thinning = 1 });
}

/* @continues: nothing is missing between the record before and this one. */
static void extend_reach(struct merge *merge, struct stream *stream, bool continues)
{
	struct reach *reach = merge->setup->reach;
	enum tier tier = tier_of_block(reader_flags(stream->reader));
	u64 time = stream->place.time;

	if (!reach)
		return;
	if (continues && stream->latest && time > stream->latest && reach->tiers[tier].first)
		reach->durations[tier] += time - stream->latest;
	stream->latest = max(stream->latest, time);
	period_widen(&reach->tiers[tier], time);
}

static void end_stretch(struct merge *merge)
{
	if (merge->in_stretch && merge->stretch.first && merge->setup->reach)
		g_array_append_val(merge->setup->reach->detail, merge->stretch);
	merge->in_stretch = false;
}

/* Whether some detail is missing ahead of its next record. */
static bool detail_breaks(const struct merge *merge)
{
	const struct stream *detail = &merge->detail;

	if (!detail->record)
		return !merge->has_ended;
	if (merge->only_windows && starts_segment(detail->record))
		return detail->follows_skip ||
		       detail->place.time > max(merge->window_end, merge->covered);
	return detail->follows_skip;
}

static int break_stretch(struct merge *merge)
{
	if (!merge->in_stretch)
		return 0;
	end_stretch(merge);
	return give_change(merge, merge->stretch.last, false);
}

static void follow_detail(struct merge *merge, const struct record *record, u64 time)
{
	size_t size;
	const struct note *note = note_of(record, &size);

	period_widen(&merge->stretch, time);
	merge->covered = starts_segment(record) ? time : max(merge->covered, time);
	merge->follows_damage = is_loss_of(record, LOSS_DAMAGE);
	merge->has_ended |= record->type == NOTE_END;
	merge->only_windows |= has_info(record, RAM_INFO);
	if (note && record->type == NOTE_TRIGGER)
		merge->window_end = time + min(note->b, NEVER - time);
	else if (record_is_sample(record) && merge->stretch.first > merge->window_end)
		merge->window_end = NEVER;
}

static int take_detail(struct merge *merge)
{
	struct stream *detail = &merge->detail;
	struct place place = detail->place;
	int result = detail_breaks(merge) ? break_stretch(merge) : 0;

	extend_reach(merge, detail, merge->in_stretch);
	if (!result && !merge->in_stretch) {
		merge->in_stretch = true;
		merge->stretch = (struct period){};
		if (merge->has_given)
			result = give_change(merge, place.time, true);
	}
	follow_detail(merge, detail->record, place.time);
	place.is_repeat = merge->repeats && repeats_in_detail(merge->repeats, detail->record);
	return result ?: give(merge, detail->record, place) ?: advance(detail);
}

/* Nothing is missing within a segment. Between two, the logbook has a sample only if it is. */
static bool detail_covers(const struct merge *merge, u64 time)
{
	const struct record *next = merge->detail.record;

	if (!merge->in_stretch)
		return false;
	return time <= merge->covered || (next && !merge->detail.follows_skip &&
					  !merge->follows_damage && !starts_segment(next));
}

static int take_logbook(struct merge *merge)
{
	struct stream *logbook = &merge->logbook;
	struct record *record = logbook->record;
	struct place place = logbook->place;
	bool is_covered = detail_covers(merge, place.time);
	int result = 0;

	if (!is_covered && (record_is_sample(record) || detail_breaks(merge)))
		result = break_stretch(merge);
	extend_reach(merge, logbook, true);
	record = repeats_in_logbook(merge->repeats, record, is_covered, &place.is_repeat);
	return result ?: give(merge, record, place) ?: advance(logbook);
}

/* The logbook's times are rounded down, so it waits for all that may have come first. */
static bool is_detail_next(const struct merge *merge)
{
	const struct stream *detail = &merge->detail, *logbook = &merge->logbook;

	if (!detail->record || !logbook->record)
		return detail->record;
	return detail->place.time / LOGBOOK_RESOLUTION <= logbook->place.time / LOGBOOK_RESOLUTION;
}

static int take_next(struct merge *merge)
{
	struct stream *stream = merge->detail.record ? &merge->detail : &merge->logbook;

	if (merge->setup->as_stored)
		return give(merge, stream->record, stream->place) ?: advance(stream);
	return is_detail_next(merge) ? take_detail(merge) : take_logbook(merge);
}

int tier_merge_run(const struct tier_merge *setup)
{
	const struct input_recording none = {}, *detail = setup->recording;
	const struct input_recording *logbook = detail->logbook ?: &none;
	struct merge merge = {
		.setup = setup,
		.detail = { reader_open(detail), .place.thinning = 1 },
		.logbook = { reader_open(logbook), .place = { .thinning = 1, .in_logbook = true } },
		.repeats = detail->logbook ? repeats_new() : NULL,
		.window_end = NEVER,
	};
	int result = advance(&merge.detail) ?: advance(&merge.logbook);

	for (size_t shown = 0; !result && (merge.detail.record || merge.logbook.record);) {
		size_t done = reader_position(merge.detail.reader) +
			      reader_position(merge.logbook.reader);

		if (done != shown)
			progress_show(setup->label, done, detail->nr_blocks + logbook->nr_blocks);
		shown = done;
		result = take_next(&merge);
	}
	progress_clear();
	end_stretch(&merge);
	g_clear_pointer(&merge.repeats, repeats_free);
	reader_free(merge.detail.reader);
	reader_free(merge.logbook.reader);
	return result;
}
