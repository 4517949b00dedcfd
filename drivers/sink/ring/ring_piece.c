// SPDX-License-Identifier: MIT
/*
 * A survey first finds where each tier ends, and nothing newer is sent. All before that end was
 * written by then, so the cursor never passes a block that the recorder has yet to write.
 */
#include "drivers/sink/ring/ring_piece.h"

#include <string.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/piece_walk.h"

/* The order within a tier. */
struct place {
	u32 slot;
	struct position position;
};

struct survey {
	struct place end;
	bool has_older; /* than the cursor's block */
	bool has_mark;	/* that block is there, */
	u64 offset;	/* here, */
	u32 crc;	/* with this in its header */
	bool has_other; /* another block has its position */
};

struct piece {
	struct piece_walk walk;
	struct sink *sink;
	struct send_cursor *cursor;
	struct survey surveys[NR_CURSOR_TIERS];
	u32 nr_blocks;
	struct piece_head next; /* what would need no head */
	/* In the logbook: the first block after a gap, and how far gaps are known to be real. */
	struct position after_gap, given_up_to;
	bool was_overtaken;
};

static bool place_is_before(struct place a, struct place b)
{
	return a.slot != b.slot ? a.slot < b.slot : position_is_before(a.position, b.position);
}

static struct place cursor_place(const struct send_cursor *cursor, enum cursor_tier tier)
{
	return (struct place){ tier == CURSOR_PINNED ? cursor->slot : 0,
			       cursor->last[tier].position };
}

static void note_mark(struct survey *survey, const struct walk *found)
{
	survey->has_mark = true;
	survey->offset = walk_block_offset(found);
	survey->crc = found->header.crc;
}

static int survey_block(struct piece_walk *walk, const struct walk *found)
{
	struct survey *survey = &container_of(walk, struct piece, walk)->surveys[walk->tier];
	struct place place = { walk->slot, block_position(&found->header) };
	struct place last = cursor_place(walk->cursor, walk->tier);

	if (place_is_before(survey->end, place))
		survey->end = place;
	if (place_is_before(place, last))
		survey->has_older = true;
	if (place_is_before(place, last) || place_is_before(last, place) || survey->has_mark)
		return 0;
	if (block_mark(&found->header, found->block + sizeof(found->header)).checksum ==
	    walk->cursor->last[walk->tier].checksum)
		note_mark(survey, found);
	else
		survey->has_other = true;
	return 0;
}

/* One of its blocks vouches for all of the cursor. Sending too much costs only time. */
static void check_cursor(struct piece *piece)
{
	bool fits = false, is_foreign = false, has_older = false, is_empty = true;

	for (enum cursor_tier tier = 0; tier < NR_CURSOR_TIERS; tier++) {
		const struct survey *survey = &piece->surveys[tier];

		fits |= survey->has_mark;
		is_foreign |= survey->has_other;
		is_empty &= !survey->end.position.recording;
		/* Older incidents outlast newer ones. */
		if (tier == CURSOR_PINNED || !survey->has_older)
			continue;
		has_older = true;
		is_foreign |= place_is_before(survey->end, cursor_place(piece->cursor, tier));
	}
	if (cursor_is_at_start(piece->cursor) || (fits && !is_foreign))
		return;
	say("'%s' %s; sending all that it holds", piece->walk.medium->name,
	    is_foreign || has_older || is_empty ?
		    "is not the cursor's ring: that was replaced or erased" :
		    "has wrapped past the cursor, so what came next may be lost");
	*piece->cursor =
		(struct send_cursor){ { piece->cursor->series[0], piece->cursor->series[1] } };
	for (enum cursor_tier tier = 0; tier < NR_CURSOR_TIERS; tier++)
		piece->surveys[tier].has_mark = false;
}

static int put_head(struct piece *piece, struct position first)
{
	struct piece_head *head = &piece->next;
	struct block block;

	if (piece->nr_blocks && head->tier == piece->walk.tier && head->slot == piece->walk.slot &&
	    position_equals(head->first, first))
		return 0;
	*head = (struct piece_head){ *piece->cursor, first, piece->walk.tier, piece->walk.slot };
	block.header = (struct block_header){ .version = FORMAT_VERSION,
					      .flags = BLOCK_RING_STATE,
					      .size = sizeof(*head),
					      .sequence = piece->nr_blocks ? RING_COPY_GOES_ON :
									     RING_COPY };
	piece_head_swap(memcpy(block.payload, head, sizeof(*head)));
	return piece->sink->write(piece->sink, &block, block_seal(&block));
}

/* A tier overwrites its oldest first. So while the last block is there, a gap after it is damage.
 */
static bool last_is_overwritten(const struct medium *medium, const struct survey *survey)
{
	struct block_header header;

	return !survey->has_mark || medium->read(medium, survey->offset, &header, sizeof(header)) ||
	       le32toh(header.crc) != survey->crc;
}

static int put(struct piece *piece, const struct walk *found, bool follows)
{
	const struct piece_walk *walk = &piece->walk;
	struct survey *survey = &piece->surveys[walk->tier];
	struct block block;
	int error = put_head(piece, block_position(&found->header));

	block_load(&block, found->block, block_size(&found->header));
	block.header.flags &= ~BLOCK_CUT;
	if (!follows && walk->tier != CURSOR_PINNED) {
		bool is_overwritten = last_is_overwritten(walk->medium, survey);
		/* With the detail in RAM, what lies before a window may have gone to an incident.
		 */
		bool is_window = walk->state->has_tiers && walk->tier == CURSOR_DETAIL &&
				 block.header.flags & BLOCK_SEGMENT;

		if (block.header.sequence && (is_overwritten || is_window))
			block.header.flags |= BLOCK_CUT;
		piece->was_overtaken |= is_overwritten &&
					piece->cursor->last[walk->tier].position.recording;
	}
	cursor_pass(piece->cursor, &block.header, block.payload, walk->slot);
	note_mark(survey, found);
	piece->next.first.sequence++;
	piece->nr_blocks++;
	return error ?: piece->sink->write(piece->sink, &block, block_seal(&block));
}

static int offer(struct piece_walk *walk, const struct walk *found)
{
	struct piece *piece = container_of(walk, struct piece, walk);
	struct place place = { walk->slot, block_position(&found->header) };
	struct place last = cursor_place(walk->cursor, walk->tier);
	bool follows = position_equals(place.position, position_after(last.position));

	if (!place_is_before(last, place) || place_is_before(piece->surveys[walk->tier].end, place))
		return 0;
	if (walk->tier != CURSOR_LOGBOOK || follows ||
	    (!place.position.sequence && !walk->is_stuck) ||
	    !position_is_before(piece->given_up_to, place.position))
		return put(piece, found, follows);
	if (!walk->is_stuck || position_is_before(place.position, piece->after_gap))
		piece->after_gap = place.position;
	walk->is_stuck = true;
	return 0;
}

/* Blocks move from the journal to the logbook, so a gap is real only once a walk finds nothing. */
static int send_tier(struct piece *piece, enum cursor_tier tier)
{
	int error;

	if (!place_is_before(cursor_place(piece->cursor, tier), piece->surveys[tier].end))
		return 0;
	piece->walk.tier = tier;
	piece->was_overtaken = false;
	do {
		u32 before = piece->nr_blocks;

		error = piece_walk(&piece->walk);
		if (piece->walk.is_stuck && piece->nr_blocks == before)
			piece->given_up_to = piece->after_gap;
	} while (!error && piece->walk.is_stuck);
	if (piece->was_overtaken)
		say("'%s' has wrapped past the cursor, so some of its %s is lost\n"
		    "send more often, or use a larger ring",
		    piece->walk.medium->name, tier == CURSOR_LOGBOOK ? "logbook" : "detail");
	return error;
}

int ring_send_piece(const struct medium *medium, const struct ring_state *state, struct sink *sink,
		    struct send_cursor *cursor)
{
	static struct slots slots[IS_ENABLED(CONFIG_RING_TIERS)];
	struct piece piece = { { medium, state, slots, cursor, .visit = survey_block },
			       sink,
			       cursor };
	int error = 0;

	if (state->has_tiers && !IS_ENABLED(CONFIG_RING_TIERS))
		return not_built("a ring with a logbook", "RING_TIERS");
	for (; piece.walk.tier < NR_CURSOR_TIERS; piece.walk.tier++)
		piece_walk(&piece.walk);
	/* The walk of a ring without tiers ends at that block, and may start with newer ones. */
	if (!state->has_tiers)
		piece.surveys[CURSOR_DETAIL].end.position = block_position(&state->newest);
	/* A cursor must not name a block that a power cut could take back. */
	if (medium->sync)
		medium->sync(medium);
	check_cursor(&piece);
	piece.walk.visit = offer;
	/* The incidents go first and the detail last, for a link that may not last. */
	for (enum cursor_tier tier = NR_CURSOR_TIERS; !error && tier--;)
		error = send_tier(&piece, tier);
	return error ?: sink->flush(sink);
}
