/* SPDX-License-Identifier: MIT */
/*
 * Blocks to records: joins the blocks of each run and decodes it. Its one error, which it reports,
 * is for blocks that decode to far more work than those of any real recording.
 */
#pragma once

#include "core/record/note.h"
#include "host/input/input.h"

/* Gets a record that lasts until it returns. Anything but 0 stops the reader and is passed on. */
typedef int reader_fn(void *context, struct record *record);

struct reader *reader_new(reader_fn *take, void *context);
void reader_free(struct reader *reader);

/*
 * Takes the next block. A gap, damaged bytes or a run that does not decode become one NOTE_LOSS
 * with LOSS_DAMAGE and no time, ahead of the records from the next restart.
 */
int reader_feed(struct reader *reader, const struct input_block *block);
/* Ends the recording, after which @damaged_bytes followed. */
int reader_finish(struct reader *reader, u64 damaged_bytes);

/* A reader that is not fed, but asked for each record of @stream in turn. */
struct reader *reader_open(const struct input_recording *stream);
/*
 * Gives a record that lasts until the next call, or NULL at the end, and says whether the ring has
 * overwritten those just before it.
 */
int reader_next(struct reader *reader, struct record **record, bool *follows_skip);
/* The flags of the block in which that record's run began. */
u8 reader_flags(const struct reader *reader);
/* How many blocks it has taken. */
size_t reader_position(const struct reader *reader);

/* Feeds a whole recording to a reader of its own, showing progress under @label unless NULL. */
int read_recording(const struct input_recording *recording, const char *label, reader_fn *take,
		   void *context);
