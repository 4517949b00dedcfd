// SPDX-License-Identifier: MIT
/*
 * Tracepoint formats. The input is a format, a NUL and a payload. Whatever the format claims, the
 * payload prints as harmless text and comes through the codec unchanged.
 */
#include <assert.h>
#include <string.h>

#include "core/text/event_text.h"
#include "tests/unit/support/round_trip.h"

#define PAYLOAD_MAX 1024

static void print_and_code(const struct tracepoint *tracepoint, struct bytes raw)
{
	struct event event = { .name = "fuzz:event" };
	struct record record = {
		.type = PERF_RECORD_SAMPLE,
		.layout = &event.layout,
		.sample.raw = raw,
	};
	struct trip trip;
	BUF(line, 512);

	event.layout = (struct layout){
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
		.tracepoint = tracepoint,
	};
	text_event(&line, &event, &record, NULL);
	assert(!strpbrk(line.text, "\033\r\n"));

	trip_start(&trip, CODEC_MODEL_BITS_MIN, 1, BLOCK_PAYLOAD_MAX);
	trip_put(&trip, &record);
	trip_put(&trip, &record);
	trip_finish(&trip);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	g_autofree char *names = g_malloc(size + 1);
	size_t start = strlen(text ?: "") + 1;
	struct tracepoint_field fields[TRACEPOINT_MAX_FIELDS];
	struct tracepoint_store store = { fields, names, ARRAY_SIZE(fields), size + 1, 0, 0 };
	struct tracepoint tracepoint;
	g_autofree u8 *payload = NULL;
	u32 payload_size;

	if (start + sizeof(u32) > size || tracepoint_parse(&tracepoint, text, &store))
		return 0;
	/* With the word that gives its size, a payload is a multiple of 8 bytes. */
	payload_size = (min(size - start, PAYLOAD_MAX) - sizeof(u32)) / 8 * 8 + sizeof(u32);
	payload = g_memdup2(data + start, payload_size);
	print_and_code(&tracepoint, (struct bytes){ payload, payload_size });
	return 0;
}
