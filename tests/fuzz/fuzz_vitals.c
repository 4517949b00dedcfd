// SPDX-License-Identifier: MIT
/*
 * Notes of vitals, each a byte of flags, a byte of size and its data. What decodes must code and
 * decode again to the same, and merge. The input is also the text of a rule.
 */
#include <stdlib.h>

#include "core/vitals/rule.h"
#include "core/vitals/vitals_codec.h"
#include "os/stderr.h"
#include "tests/unit/support/random_vitals.h"

/* Core is built here with the host's limits, which are larger than those of this file. */
#define ROOM	  (4 * MIB)
#define NOTES_MAX 16

static struct vitals_decoder *decoder, *checker;
static struct vitals_codec *encoder;
static struct vitals *reading, *again, *merged;

static void decode_again(void *result, u64 a, u64 b, const void *data, size_t size)
{
	*(int *)result = vitals_decode(checker, a, b, data, size, again);
}

static void check_reading(void)
{
	int result = 0;

	vitals_encode(encoder, reading, decode_again, &result);
	if (result != 1 || again->nr_rows != reading->nr_rows ||
	    memcmp(again->rows, reading->rows, reading->nr_rows * sizeof(reading->rows[0])) != 0)
		abort();
	vitals_merge(merged, reading);
}

static void check_rule(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct vitals_rule rule;
	BUF(reason, 128);
	u64 seed = 1;

	if (!vitals_rule_parse(&rule, text)) {
		vitals_clear(again);
		busy_vitals(&seed, again, reading);
		busy_vitals(&seed, reading, again);
		vitals_rule_check(&rule, reading, again, &reason);
	}
	free(text);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	if (!decoder) {
		decoder = calloc(1, ROOM);
		checker = calloc(1, ROOM);
		encoder = calloc(1, ROOM);
		reading = calloc(1, ROOM);
		again = calloc(1, ROOM);
		merged = calloc(1, ROOM);
		messages.fd = -1;
	}
	check_rule(data, size);
	decoder->next_a = 0;
	vitals_codec_reset(&decoder->codec);
	vitals_codec_reset(encoder);
	vitals_clear(merged);
	for (u32 i = 0; i < NOTES_MAX && size >= 2; i++) {
		size_t length = min(data[1], size - 2);

		if (vitals_decode(decoder, data[0] & 15, data[0] >> 4, data + 2, length, reading) >
		    0)
			check_reading();
		data += 2 + length;
		size -= 2 + length;
	}
	return 0;
}
