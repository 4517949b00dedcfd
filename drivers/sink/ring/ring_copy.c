/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/ring_copy.h"

struct copy {
	struct sink *sink;
	struct block_header last; /* the last one copied, as it was in the ring */
	struct copy_result result;
	bool needs_segment; /* what came before was overwritten */
};

/* A recorder goes on after a loss, but a copy with a gap has failed. */
static int check(int result)
{
	if (result == SINK_DATA_LOST)
		return fail(EIO, "the copy is not whole\nmake it again, or somewhere else");
	return result;
}

static int put(struct copy *copy, const struct walk *walk)
{
	const struct block_header *header = &walk->header;
	struct block block;

	block_load(&block, walk->block, block_size(header));
	if (!block_is_guard(header))
		block.header.flags = (header->flags & ~BLOCK_RING) | copy->sink->traits.block_flags;
	if (!copy->result.recordings && header->sequence)
		block.header.flags |= BLOCK_CUT;
	if (header->recording != copy->last.recording)
		copy->result.recordings++;
	/* A stream keeps the numbers; another ring has its own count. */
	if (copy->sink->traits.capacity)
		block.header.recording = copy->sink->traits.recording + copy->result.recordings - 1;
	copy->last = *header;
	copy->needs_segment = false;
	return check(copy->sink->write(copy->sink, &block, block_seal(&block)));
}

static int copy_blocks(struct copy *copy, const struct medium *medium,
		       const struct ring_state *state)
{
	struct walk walk;
	int error = 0;

	walk_start(&walk, medium, state->end, medium->size);
	while (!error && block_is_newer(&state->newest, &copy->last) && walk_next(&walk)) {
		if (block_is_newer(&walk.header, &state->newest)) {
			copy->result.overtaken |= copy->result.recordings > 0;
			copy->needs_segment = true;
		} else if (block_is_newer(&walk.header, &copy->last) &&
			   (!copy->needs_segment || (walk.header.flags & BLOCK_SEGMENT))) {
			error = put(copy, &walk);
		}
	}
	return error;
}

void ring_copy_settings(const struct medium *medium, const struct ring_state *state,
			struct sink_settings *settings)
{
	/* A new ring must hold it all, and a label too. */
	u64 size = medium->size + RING_SIZE_MIN;

	/* With tiers, the same size gives the same slots. */
	if (state->has_tiers)
		size = medium->size;
	if (!settings->size && size > RING_SIZE_DEFAULT && access(settings->path, F_OK))
		settings->size = min(size, RING_SIZE_MAX);
	settings->logbook_bytes = state->has_tiers;
}

int ring_copy(const struct medium *medium, const struct ring_state *state, struct sink *sink)
{
	/* Only what is newer than a label is copied. */
	struct copy copy = { .sink = sink, .needs_segment = true };
	int error;

	if (!state->has_tiers)
		error = copy_blocks(&copy, medium, state);
	else if (IS_ENABLED(CONFIG_RING_TIERS))
		error = check(tiered_copy(medium, state, sink, &copy.result));
	else
		error = not_built("a ring with a logbook", "RING_TIERS");
	error = error ?: check(sink->flush(sink));
	sink->close(sink, !copy.result.recordings);
	if (copy.result.overtaken)
		say("the recorder overwrote parts of '%s' before they were copied\n"
		    "for all of it, stop the recorder or send to a ring file first",
		    medium->name);
	return error ? error : copy.result.recordings;
}

int ring_save(struct ring_sink *scratch, const struct medium *medium, const char *path)
{
	struct sink_settings settings = { .path = path };
	struct ring_state state;
	int saved;

	ring_scan(medium, &state);
	if (!state.newest.recording && !state.has_tiers)
		return 0;
	ring_copy_settings(medium, &state, &settings);
	saved = ring_sink_open(scratch, &settings) ?: ring_copy(medium, &state, &scratch->sink);
	if (saved > 0)
		say("saved %d earlier recording%s from '%s' to '%s'", saved, saved == 1 ? "" : "s",
		    medium->name, path);
	return saved;
}

int ring_save_memory(struct ring_sink *scratch, const struct sink_settings *settings)
{
	struct medium memory;
	int saved = medium_open(&memory, settings->path, O_RDWR, settings->size);

	if (saved)
		return saved;
	saved = ring_save(scratch, &memory, settings->save);
	/* What is saved must not be saved again by the next start. */
	if (saved > 0)
		saved = ring_format(&scratch->ring, &memory);
	medium_close(&memory);
	return saved;
}
