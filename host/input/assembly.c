/* SPDX-License-Identifier: MIT */
#include "host/input/assembly.h"

struct builder {
	const struct log *log;
	size_t first, end; /* the stream's part of the log */
	struct input_recording recording;
	struct input_block *blocks;
	size_t whole; /* how many of the blocks are in complete runs */
	u64 mean_size;
	u64 damage;	  /* since the last block that was kept */
	u8 awaited;	  /* blocks are dropped until one has this flag */
	bool overwritten; /* which is no damage */
	bool skipped;	  /* since the last block that was kept */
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

/* The ring has overwritten some blocks, and kept older ones. */
static void skip(struct builder *builder)
{
	builder->recording.nr_blocks = builder->whole;
	builder->skipped = builder->whole;
	builder->overwritten = true;
	builder->awaited = BLOCK_SEGMENT;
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
		.version = header->version,
		.flags = header->flags,
		.gap = builder->damage != 0,
		.skip = builder->skipped,
	};
	builder->skipped = false;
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
	if ((first->header.flags & BLOCK_CUT) || (oldest && log->wrapped) ||
	    first->follows_overwritten) {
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

	if (log->has_tiers)
		return log_block(log, builder->end - 1)->spoilt_successor;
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

		if (missing && found->follows_overwritten)
			skip(builder);
		else if (missing)
			lose(builder, missing_bytes(builder, missing, &found->before));
		add_block(builder, found);
	}
	/* The rest of an incident's last run was not pinned. */
	if (block_tier(log_block(builder->log, builder->end - 1)->header.flags) == BLOCK_PINNED)
		skip(builder);
	drop_open_run(builder);

	recording->ring = builder->log->ring;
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

/* Builds the stream at *@next, and moves that and *@blocks past it. */
static struct input_recording take_stream(const struct log *log, size_t *next,
					  struct input_block **blocks, bool oldest)
{
	struct builder builder = { .log = log, .first = *next, .blocks = *blocks };

	find_end(&builder);
	build(&builder, oldest);
	*next = builder.end;
	*blocks += builder.recording.nr_blocks;
	return builder.recording;
}

static bool is_logbook_of(const struct log *log, size_t index, u32 recording)
{
	return index < log->blocks->len && log_block(log, index)->header.recording == recording &&
	       block_tier(log_block(log, index)->header.flags) == BLOCK_LOGBOOK;
}

static bool is_all_overwritten(const struct input_recording *stream)
{
	return stream->wrapped && !stream->nr_blocks;
}

void recordings_from_log(const struct log *log, struct input_block *blocks, GArray *recordings)
{
	u32 number = 0;

	for (size_t next = 0; next < log->blocks->len;) {
		struct input_recording recording = { .ring = log->ring, .wrapped = true };
		struct input_recording logbook = recording;
		u32 own = log_block(log, next)->header.recording;

		if (!is_logbook_of(log, next, own))
			recording = take_stream(log, &next, &blocks, !recordings->len);
		if (is_logbook_of(log, next, own))
			logbook = take_stream(log, &next, &blocks, !recordings->len);
		if (!is_all_overwritten(&logbook))
			recording.logbook = g_memdup2(&logbook, sizeof(logbook));
		else if (is_all_overwritten(&recording) && next < log->blocks->len)
			continue;

		number = own < RECORDING_UNCOUNTED && own > number ? own : number + 1;
		recording.number = number;
		g_array_append_val(recordings, recording);
	}
}
