// SPDX-License-Identifier: MIT
#include "host/session/repeats.h"

#include <string.h>

#include "host/symbols/intern.h"

/* With its share of the table. */
#define LINE_COST (sizeof(struct line) + 32)

enum side {
	LOGBOOK = -1,
	DETAIL = 1
};

/* A mark, a trigger or a line of the log. */
struct line {
	u64 time, a;
	u32 type, text_hash;
	s64 surplus; /* how many more of it the detail has had than the logbook */
};

DEFINE_BYTES_KEY(line, offsetof(struct line, surplus))

struct repeats {
	GHashTable *lines;
	u64 clock_offset;
	enum side clock_side;
	bool has_logbook;
	u64 lost; /* by the kernel, as the detail has reported and the logbook has yet to */
	struct record rest;
	struct note_storage storage;
};

struct repeats *repeats_new(void)
{
	struct repeats *repeats = g_new0(struct repeats, 1);

	repeats->lines = g_hash_table_new_full(line_hash, line_equal, g_free, NULL);
	return repeats;
}

void repeats_free(struct repeats *repeats)
{
	keep_account(-(s64)(g_hash_table_size(repeats->lines) * LINE_COST));
	g_hash_table_unref(repeats->lines);
	g_free(repeats);
}

/* Lines are paired, not judged by their time: either tier may lack one that the other has. */
static bool repeats_line(struct repeats *repeats, struct line wanted, enum side side)
{
	struct line *line = g_hash_table_lookup(repeats->lines, &wanted);
	bool is_repeat;

	if (!line) {
		keep_account(LINE_COST);
		line = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(repeats->lines, line);
	}
	is_repeat = line->surplus * side < 0;
	line->surplus += side;
	if (!line->surplus) {
		keep_account(-(s64)LINE_COST);
		g_hash_table_remove(repeats->lines, line);
	}
	return is_repeat;
}

/* Each tier notes a step of the clock when it is next flushed. */
static bool repeats_clock(struct repeats *repeats, u64 offset, enum side side)
{
	u64 step = offset - repeats->clock_offset;

	if (repeats->clock_side == -side && step + LOGBOOK_RESOLUTION <= 2 * LOGBOOK_RESOLUTION)
		return true;
	repeats->clock_offset = offset;
	repeats->clock_side = side;
	return false;
}

static bool is_paired(const struct record *record)
{
	if (record->type == NOTE_EXITS)
		return true;
	return record->type == NOTE_MARK || record->type == NOTE_KMSG ||
	       record->type == NOTE_TRIGGER || record->type == NOTE_CLOCK ||
	       record->type == NOTE_CRASH;
}

static bool repeats_note(struct repeats *repeats, const struct record *record, enum side side)
{
	size_t size;
	const struct note *note = note_of(record, &size);
	u64 time = record->sample.time;

	if (!note)
		return false;
	if (record->type == NOTE_CLOCK)
		return repeats_clock(repeats, note->a - time, side);
	return repeats_line(repeats,
			    (struct line){ time / LOGBOOK_RESOLUTION, note->a, record->type,
					   hash_bytes(note->data, size) },
			    side);
}

bool repeats_in_detail(struct repeats *repeats, const struct record *record)
{
	size_t size;
	const struct note *note = note_of(record, &size);

	if (repeats->has_logbook && (!note || note->b == LOSS_KERNEL))
		repeats->lost += record_lost_count(record);
	return is_paired(record) && repeats_note(repeats, record, DETAIL);
}

/* The logbook sums the kernel's losses up until its next flush. */
static struct record *rest_of_loss(struct repeats *repeats, u64 time, u64 lost, bool *is_repeat)
{
	u64 known = min(lost, repeats->lost);

	repeats->lost -= known;
	*is_repeat = known == lost;
	note_build(&repeats->rest, &repeats->storage, NOTE_LOSS, time, lost - known, LOSS_KERNEL,
		   NULL, 0);
	return &repeats->rest;
}

struct record *repeats_in_logbook(struct repeats *repeats, struct record *record, bool is_covered,
				  bool *is_repeat)
{
	size_t size;
	const struct note *note = note_of(record, &size);
	const struct note *loss = record->type == NOTE_LOSS ? note : NULL;

	repeats->has_logbook = true;
	if (loss && loss->b == LOSS_KERNEL && loss->a)
		return rest_of_loss(repeats, record->sample.time, loss->a, is_repeat);
	if (loss && loss->b == LOSS_DAMAGE)
		repeats->lost = 0;

	if (is_paired(record))
		*is_repeat = repeats_note(repeats, record, LOGBOOK);
	else if (record->type == NOTE_CRASH_COUNT || record->type == NOTE_VITALS ||
		 record->type == NOTE_KEPT_SPAN ||
		 (loss && loss->b >= LOSS_DAMAGE && loss->b != LOSS_SPANS))
		*is_repeat = false;
	else /* Each sample of the logbook has its weight, and a change of that is no news. */
		*is_repeat = is_covered || record->type == NOTE_THINNING;
	return record;
}
