/* SPDX-License-Identifier: MIT */
/* An encoder whose every run is decoded at once, and must give back the bytes that went in. */
#pragma once

#include <glib.h>

#include "core/block/block.h"
#include "core/codec/codec.h"

struct trip {
	struct codec *encoder;
	struct decoder *decoder;
	void *encoder_memory, *decoder_memory;
	size_t payload_size;
	GByteArray *run; /* the last one, or as much as there is of the next */
	unsigned int run_flags;
	bool run_is_whole;
	GQueue expected;
	size_t nr_bytes, nr_records, nr_fast_runs;
	bool fast; /* the test sets it */
};

void trip_start(struct trip *trip, unsigned int model_bits, u32 time_unit, size_t payload_size);
void trip_put(struct trip *trip, const struct record *record);
/* Returns whether the encoder has taken it. */
bool trip_repeat(struct trip *trip, const struct record *record);
/* Flushes, and returns the payload bytes since the last call. */
size_t trip_cost(struct trip *trip);
void trip_finish(struct trip *trip);
