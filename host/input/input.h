/* SPDX-License-Identifier: MIT */
/*
 * The container: finds the good blocks in a ring, a flash dump, a stream or a terminal's log
 * (armored or not), and groups them into recordings and their streams. It does not look into
 * payloads.
 *
 * Time is linear in the size of the input. Memory is a copy of the good blocks and some 200 bytes
 * for each. All that an input hands out lasts until input_close().
 */
#pragma once

#include "core/block/send_cursor.h"

/* Enough for 64 GiB of full blocks. */
#define INPUT_BLOCKS_MAX (16 * MIB)

struct input_block {
	const u8 *payload; /* not aligned */
	u64 offset;	   /* of its header, in the file */
	u64 damaged_bytes; /* of this recording, between the block before and this one */
	u32 sequence;
	u16 size; /* of the payload */
	u8 version, flags;
	bool gap;  /* blocks are missing just before it, so it has BLOCK_RESTART */
	bool skip; /* the ring has overwritten those just before it, so it has BLOCK_SEGMENT */
};

/*
 * Its blocks are whole runs that can be decoded in the order given: the first has BLOCK_RESTART
 * and the last has no BLOCK_MORE. Good blocks that a gap made useless count as damaged. The rest
 * of a segment whose start a ring has overwritten is dropped, and is no damage.
 *
 * The fields are those of its detail, pinned or not. Its logbook is a stream of the same form.
 */
struct input_recording {
	u32 number;
	const struct input_block *blocks;
	size_t nr_blocks;		 /* 0 if damage left nothing */
	u64 bytes;			 /* of those blocks, with their headers */
	u64 damaged_bytes;		 /* all of them, with the next */
	u64 damaged_tail;		 /* after the last block */
	bool ring;			 /* it was written to a ring */
	bool wrapped;			 /* the ring has overwritten its start */
	bool joined_late;		 /* it is a stream whose start was not received */
	struct input_recording *logbook; /* or NULL */
};

static inline u64 recording_bytes(const struct input_recording *recording)
{
	return recording->bytes + (recording->logbook ? recording->logbook->bytes : 0);
}

/* Whether the start of the stream that reaches furthest back is gone. */
static inline bool recording_lacks_start(const struct input_recording *recording)
{
	const struct input_recording *longest = recording->logbook ?: recording;

	return longest->wrapped || longest->joined_late;
}

struct input {
	const char *name;			  /* the path, or "standard input" */
	u64 size;				  /* of the file */
	const struct input_recording *recordings; /* oldest first */
	size_t nr_recordings;			  /* at least 1 */
	bool is_cut_short; /* it is only the start of a ring with tiers, or of a copy */
};

/*
 * Opens @path, or standard input for "-". Returns 0, or an error that it has reported: so for a
 * file with no recording, a perf.data, or a newer FORMAT_VERSION.
 */
int input_open(const char *path, struct input **input);
/* The same for a NULL-terminated list of files, as if they were joined with cat. */
int input_open_all(char *const *paths, struct input **input);
/* The same for bytes in memory. */
int input_from_bytes(const char *name, const void *bytes, size_t size, struct input **input);
/* For 'mote send --since': the cursor that follows the pieces in those files. */
int input_read_cursor(char *const *paths, struct send_cursor *cursor);
void input_close(struct input *input);
/* Makes it last until one more input_close(). */
struct input *input_hold(struct input *input);
