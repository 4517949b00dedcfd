/* SPDX-License-Identifier: MIT */
#include "host/input/recording.h"

struct builder {
	const struct log *log;
	size_t first, end; /* the recording's part of the log */
	struct input_recording recording;
	struct input_block *blocks;
	size_t whole; /* how many of the blocks are in complete runs */
	u64 mean_size;
	u64 damage;	  /* since the last block that was kept */
	u8 awaited;	  /* blocks are dropped until one has this flag */
	bool overwritten; /* which is no damage */
};

/* The junk in their place, or an estimate where they were cut out or blanked. */
static u64 missing_bytes(const struct builder *builder, u32 blocks, const struct junk *junk)
{
	u64 estimate = blocks * builder->mean_size;

	return junk->dirty && junk->dirty + BLOCK_MAX >= estimate ? junk->dirty : estimate;
}

/* A run whose end is missing cannot be decoded. */
static void drop_open_run(struct builder *builder)
{
	while (builder->recording.nr_blocks > builder->whole) {
		const struct input_block *block = &builder->blocks[--builder->recording.nr_blocks];

		builder->damage += block->damaged_bytes + sizeof(struct block_header) + block->size;
	}
}

static void lose(struct builder *builder, u64 bytes)
{
	drop_open_run(builder);
	builder->damage += bytes;
	builder->overwritten = false;
	if (!builder->awaited)
		builder->awaited = BLOCK_RESTART;
}

static void add_block(struct builder *builder, const struct found *found)
{
	const struct block_header *header = &found->header;

	if (builder->awaited &&
	    !(header->flags & BLOCK_RESTART && header->flags & builder->awaited)) {
		builder->damage += builder->overwritten ? 0 : block_size(header);
		return;
	}
	builder->blocks[builder->recording.nr_blocks++] = (struct input_block){
		.payload = found->payload,
		.offset = found->offset,
		.damaged_bytes = builder->damage,
		.sequence = header->sequence,
		.size = header->size,
		.flags = header->flags,
		.gap = builder->damage != 0,
	};
	builder->damage = 0;
	builder->awaited = 0;
	if (!(header->flags & BLOCK_MORE))
		builder->whole = builder->recording.nr_blocks;
}

static bool has_segment(const struct builder *builder)
{
	for (size_t i = builder->first; i < builder->end; i++)
		if (log_block(builder->log, i)->header.flags & BLOCK_SEGMENT)
			return true;
	return false;
}

static void explain_start(struct builder *builder, bool oldest)
{
	const struct log *log = builder->log;
	const struct found *first = log_block(log, builder->first);

	builder->awaited = BLOCK_RESTART;
	if (!first->header.sequence)
		return;
	if ((first->header.flags & BLOCK_CUT) || (oldest && log->wrapped)) {
		builder->recording.wrapped = builder->overwritten = true;
		/* Records without their names are better than none at all. */
		if (has_segment(builder) || builder->end < log->blocks->len)
			builder->awaited = BLOCK_SEGMENT;
	} else if (log->ring) {
		lose(builder, missing_bytes(builder, first->header.sequence, &first->before));
	} else {
		builder->recording.joined_late = true;
		lose(builder, first->before.binary ? first->before.dirty : 0);
	}
}

static u64 tail_damage(const struct builder *builder)
{
	const struct log *log = builder->log;
	const struct found *next = builder->end < log->blocks->len ? log_block(log, builder->end) :
								     NULL;
	const struct junk *junk = next ? &next->before : &log->tail;
	bool sole = !log->wrapped && !builder->first && !next;

	/* Where junk may be an old lap's, another recording's or a bad block's, it takes proof. */
	if ((log->ring && !sole) || (next && next->header.sequence) || junk->erased ||
	    junk->leading_blanks >= BLOCK_MAX)
		return min(junk->claimed, junk->size);
	return log->ring || junk->binary ? junk->dirty : 0;
}

static void build(struct builder *builder, bool oldest)
{
	struct input_recording *recording = &builder->recording;

	explain_start(builder, oldest);
	for (size_t i = builder->first; i < builder->end; i++) {
		const struct found *found = log_block(builder->log, i);
		u32 missing = i == builder->first ?
				      0 :
				      found->header.sequence - found[-1].header.sequence - 1;

		if (missing)
			lose(builder, missing_bytes(builder, missing, &found->before));
		add_block(builder, found);
	}
	drop_open_run(builder);

	recording->blocks = builder->blocks;
	recording->damaged_tail = builder->damage + tail_damage(builder);
	recording->damaged_bytes = recording->damaged_tail;
	for (size_t i = 0; i < recording->nr_blocks; i++) {
		recording->bytes += sizeof(struct block_header) + recording->blocks[i].size;
		recording->damaged_bytes += recording->blocks[i].damaged_bytes;
	}
}

static void find_end(struct builder *builder)
{
	const struct log *log = builder->log;
	const struct block_header *last;
	u64 bytes = 0;

	builder->end = builder->first;
	do {
		last = &log_block(log, builder->end++)->header;
		bytes += block_size(last);
	} while (builder->end < log->blocks->len &&
		 recording_continues(last, &log_block(log, builder->end)->header));
	builder->mean_size = bytes / (builder->end - builder->first);
}

void recordings_from_log(const struct log *log, struct input_block *blocks, GArray *recordings)
{
	u32 number = 0;

	for (size_t first = 0; first < log->blocks->len;) {
		struct builder builder = { .log = log, .first = first, .blocks = blocks };
		u32 own = log_block(log, first)->header.recording;

		find_end(&builder);
		build(&builder, !recordings->len);
		first = builder.end;
		if (builder.recording.wrapped && !builder.recording.nr_blocks &&
		    first < log->blocks->len)
			continue;

		number = own < RECORDING_UNCOUNTED && own > number ? own : number + 1;
		builder.recording.number = number;
		builder.recording.ring = log->ring;
		g_array_append_val(recordings, builder.recording);
		blocks += builder.recording.nr_blocks;
	}
}
