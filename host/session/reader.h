/* SPDX-License-Identifier: MIT */
/*
 * Blocks to records: joins the blocks of each run and decodes it. Its one error, which it reports,
 * is for blocks that decode to far more work than those of any real recording.
 */
#pragma once

#include "host/input/input.h"
#include "core/record/note.h"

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

/* Feeds a whole recording to a reader of its own, showing progress under @label unless NULL. */
int read_recording(const struct input_recording *recording, const char *label, reader_fn *take,
		   void *context);
