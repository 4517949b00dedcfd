// SPDX-License-Identifier: MIT
#include "core/recorder/vitals_notes.h"

#include "core/recorder/emit.h"

static void emit_piece(void *recorder, u64 a, u64 b, const void *data, size_t size)
{
	emit_note(recorder, NOTE_VITALS, a, b, data, size);
}

void vitals_notes_put(struct vitals_notes *notes, const struct vitals *reading)
{
	struct recorder *recorder = notes->recorder;

	/* A note that was dropped ends the segment too. */
	recorder_prepare(recorder);
	if (notes->nr_restarts != recorder->nr_restarts)
		vitals_codec_reset(&notes->codec);
	notes->nr_restarts = recorder->nr_restarts;
	vitals_encode(&notes->codec, reading, emit_piece, recorder);
}
