// SPDX-License-Identifier: MIT
/* Notes to readings, on the host. */
#include "core/vitals/vitals_model.h"

static int decode_run(struct vitals_decoder *decoder, bool alone, struct vitals *out)
{
	struct vitals_codec *codec = &decoder->codec;
	struct vitals_coder coder = {
		.codec = codec,
		.rc = { .is_decoder = true, .run = { decoder->bytes, decoder->size } },
	};

	if (!alone && (!codec->has_base || codec->base != decoder->b))
		return -ENOENT;
	if (!code_reading(&coder, NULL, alone))
		return -ENOENT;
	if (coder.rc.failed)
		return -EBADMSG;
	vitals_clear(out);
	memcpy(out->left_out, codec->left_out, sizeof(out->left_out));
	for (u32 i = 0; i < codec->nr_rows; i++) {
		if (i && vitals_compare(&codec->rows[i - 1].row, &codec->rows[i].row) >= 0)
			return -EBADMSG;
		out->rows[out->nr_rows++] = codec->rows[i].row;
	}
	codec->has_base = true;
	codec->base = decoder->b;
	return 1;
}

static int take_piece(struct vitals_decoder *decoder, u64 a, u64 b, const void *data, size_t size,
		      struct vitals *out)
{
	u64 place = a & ~(u64)VITALS_MORE;

	if (!(a >> VITALS_PIECE_SHIFT))
		decoder->size = 0;
	else if (place != decoder->next_a || b != decoder->b)
		return -ENOENT;
	if (!size || size > sizeof(decoder->bytes) - decoder->size)
		return -EBADMSG;
	memcpy(decoder->bytes + decoder->size, data, size);
	decoder->size += size;
	decoder->b = b;
	decoder->next_a = place + (1 << VITALS_PIECE_SHIFT);
	return a & VITALS_MORE ? 0 : decode_run(decoder, a & VITALS_ALONE, out);
}

int vitals_decode(struct vitals_decoder *decoder, u64 a, u64 b, const void *data, size_t size,
		  struct vitals *out)
{
	int result = take_piece(decoder, a, b, data, size, out);

	if (result)
		decoder->next_a = 0;
	if (result < 0)
		decoder->codec.has_base = false;
	return result;
}
