// SPDX-License-Identifier: MIT
/* A reading to notes. */
#include "core/vitals/vitals_model.h"

struct pieces {
	u64 a, b;
	vitals_emit_fn *emit;
	void *context;
};

static void emit_piece(void *context, unsigned int flags, const void *bytes, size_t size)
{
	struct pieces *pieces = context;
	u64 more = flags & BLOCK_MORE ? VITALS_MORE : 0;

	pieces->emit(pieces->context, pieces->a | more, pieces->b, bytes, size);
	pieces->a += 1 << VITALS_PIECE_SHIFT;
}

void vitals_encode(struct vitals_codec *codec, const struct vitals *reading, vitals_emit_fn *emit,
		   void *context)
{
	bool alone = !codec->has_base;
	u64 base = alone ? (u64)vitals_value(reading, VITALS_SYSTEM, SYSTEM_UPTIME) : codec->base;
	struct pieces pieces = { alone ? VITALS_ALONE : 0, base, emit, context };
	u8 piece[NOTE_DATA_MAX];
	struct vitals_coder coder = {
		.codec = codec,
		.rc = { .payload = piece,
			.payload_size = sizeof(piece),
			.emit = emit_piece,
			.context = &pieces },
	};

	codec->has_base = true;
	codec->base = base;
	code_reading(&coder, reading, alone);
}
