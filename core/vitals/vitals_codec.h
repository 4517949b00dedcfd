/* SPDX-License-Identifier: MIT */
/*
 * Readings to the contents of NOTE_VITALS notes, and back, without loss. A reading is coded as its
 * differences from the one before, so a stream of notes needs a codec of its own, and every note.
 * After a gap the decoder waits for a reading that stands alone.
 *
 * The caller owns the struct. A zeroed one is ready, for one direction. As in a reading, only the
 * front is touched: 6 KiB, and 256 bytes for each row.
 */
#pragma once

#include "core/record/note.h"
#include "core/vitals/vitals.h"

/* A note's a. Its b names the reading that stood alone, on which this one builds. */
enum {
	VITALS_ALONE = 1 << 0,
	VITALS_MORE = 1 << 1, /* the reading goes on in the next note */
	VITALS_PIECE_SHIFT = 2,
};

#define VITALS_PREDICTORS 3
#define VITALS_ODDS	  2816

/* A row of the reading before, and how each of its values has been moving. */
struct vitals_history {
	struct vitals_row row;
	s32 moves[VITALS_COLUMNS_MAX];
	u16 moved;
	u8 errors[VITALS_COLUMNS_MAX][VITALS_PREDICTORS];
	u8 activity;
};

struct vitals_codec {
	bool has_base;
	u8 sequence;
	u64 base;
	u32 nr_rows;
	u32 left_out[VITALS_TABLES];
	s16 odds[VITALS_ODDS];
	struct vitals_history rows[VITALS_ROWS_MAX];
};

/* Gets the parts of a note. All notes of a reading should have the same time. */
typedef void vitals_emit_fn(void *context, u64 a, u64 b, const void *data, size_t size);

/* Emits one note, or several for a large reading. @emit may call vitals_codec_reset(). */
void vitals_encode(struct vitals_codec *codec, const struct vitals *reading, vitals_emit_fn *emit,
		   void *context);

/* Makes the next reading stand alone. Call it at each restart, and after a note was dropped. */
static inline void vitals_codec_reset(struct vitals_codec *codec)
{
	codec->has_base = false;
}

/* No reading takes more bytes than this. */
#define VITALS_CODED_MAX (2 * MIB)

/* For the host. A zeroed one is ready. */
struct vitals_decoder {
	u64 next_a, b; /* of the piece that is due */
	u32 size;
	u8 bytes[VITALS_CODED_MAX];
	struct vitals_codec codec;
};

/*
 * Takes a note, which may be hostile. Returns 1 with a reading in @out; 0 if more pieces are due;
 * -ENOENT if it builds on a note that was not seen; or -EBADMSG.
 */
int vitals_decode(struct vitals_decoder *decoder, u64 a, u64 b, const void *data, size_t size,
		  struct vitals *out);
