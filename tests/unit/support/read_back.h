/* SPDX-License-Identifier: MIT */
/*
 * What the host makes of a simulated device's bytes. A record that it cannot place fails the test.
 */
#pragma once

#include <glib.h>

#include "core/record/note.h"

struct read_sample {
	u64 time, number, ip, weight;
};

struct read_back {
	GArray *samples; /* of the first event, by time; all are of a task named for the device */
	u64 weight;	 /* their sum */
	u64 runs;	 /* unbroken runs of their numbers */
	u64 losses[NR_LOSS_CAUSES];
	u64 nr_notes[NOTE_TYPE_END - NOTE_EVENT];
	u64 lost, damaged_bytes;
	bool is_complete, is_wrapped;
	GString *warnings;
};

#define notes_read(back, type) ((back)->nr_notes[(type)-NOTE_EVENT])

static inline const struct read_sample *sample_read(const struct read_back *back, u32 index)
{
	return &g_array_index(back->samples, struct read_sample, index);
}

static inline const struct read_sample *last_read(const struct read_back *back)
{
	return sample_read(back, back->samples->len - 1);
}

/* The result lasts until the next call. */
const struct read_back *read_back(const GByteArray *bytes, u32 id);
/* The same for the blocks of the logbook alone. Sets *@size to all that they take. */
const struct read_back *read_back_logbook(const GByteArray *bytes, u32 id, u64 *size);
