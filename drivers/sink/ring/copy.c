/* SPDX-License-Identifier: MIT */
#include <string.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/copy.h"
#include "drivers/sink/ring/ring.h"
#include "drivers/sink/sinks.h"

struct copy {
	const struct sink *sink;
	struct sink_traits traits;
	struct block_header last; /* the last one copied, as it was in the ring */
	int recordings;
	bool needs_segment; /* what came before was overwritten */
	bool overtaken;
};

static int put(struct copy *copy, const struct walk *walk)
{
	const struct block_header *header = &walk->header;
	struct block block;

	memcpy(&block, walk->block, block_size(header));
	block.header.flags = (header->flags & ~BLOCK_RING) | copy->traits.block_flags;
	if (!copy->recordings && header->sequence)
		block.header.flags |= BLOCK_CUT;
	if (header->recording != copy->last.recording)
		copy->recordings++;
	/* A stream keeps the numbers; another ring has its own count. */
	if (copy->traits.capacity)
		block.header.recording = copy->traits.recording + copy->recordings - 1;
	copy->last = *header;
	copy->needs_segment = false;
	return copy->sink->write(&block, block_seal(&block));
}

static int copy_blocks(struct copy *copy, const struct medium *medium,
		       const struct ring_state *state)
{
	struct walk walk;
	int error = 0;

	walk_start(&walk, medium, state->end, medium->size);
	while (!error && block_is_newer(&state->newest, &copy->last) && walk_next(&walk)) {
		if (block_is_newer(&walk.header, &state->newest)) {
			copy->overtaken |= copy->recordings > 0;
			copy->needs_segment = true;
		} else if (block_is_newer(&walk.header, &copy->last) &&
			   (!copy->needs_segment || (walk.header.flags & BLOCK_SEGMENT))) {
			error = put(copy, &walk);
		}
	}
	return error ? error : copy->sink->flush();
}

int ring_copy(const struct medium *medium, const struct ring_state *state,
	      const struct sink_settings *settings)
{
	/* Only what is newer than a label is copied. */
	struct copy copy = { .needs_segment = true };
	struct sink_settings sized = *settings;
	int error;

	/* A new ring must hold it all, and a label too. */
	if (!sized.size && medium->size + RING_SIZE_MIN > RING_SIZE_DEFAULT &&
	    access(sized.path, F_OK))
		sized.size = medium->size + RING_SIZE_MIN;
	error = sink_open(&sized, &copy.traits, &copy.sink);
	if (error)
		return error;
	error = copy_blocks(&copy, medium, state);
	copy.sink->close(!copy.recordings);
	if (copy.overtaken)
		say("the recorder overwrote parts of '%s' before they were copied\n"
		    "for all of it, stop the recorder or send to a ring file first",
		    medium->name);
	return error ? error : copy.recordings;
}

int ring_save(const struct medium *medium, const char *path)
{
	struct sink_settings settings = { .path = path };
	struct ring_state state;
	int saved;

	ring_survey(medium, &state);
	if (!state.newest.recording)
		return 0;
	saved = ring_copy(medium, &state, &settings);
	if (saved > 0)
		say("saved %d earlier recording%s from '%s' to '%s'", saved, saved == 1 ? "" : "s",
		    medium->name, path);
	return saved;
}
