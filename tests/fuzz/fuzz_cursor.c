// SPDX-License-Identifier: MIT
/* A cursor's text, and any cursor at all against a small ring with tiers. */
#include <assert.h>
#include <glib.h>
#include <string.h>

#include "drivers/sink/ring/ring_piece.h"
#include "os/stderr.h"
#include "tests/unit/support/tiered_driver.h"

static size_t nr_sent;

static int count_block(struct sink *sink, const struct block *block, size_t size)
{
	struct block_header header;

	assert(block_check(block, size, &header) == (int)size);
	nr_sent++;
	return 0;
}

static int flush_nothing(struct sink *sink)
{
	return 0;
}

static const struct medium *recorded_ring(void)
{
	static struct driver driver;

	if (driver.device)
		return &driver.device->medium;
	driver_init(&driver, emulated_new(&tiered_nor));
	for (int recording = 0; recording < 2; recording++) {
		driver_open(&driver);
		for (int i = 0; i < 12; i++)
			driver_put(&driver, i % 3 ? BLOCK_DETAIL : BLOCK_LOGBOOK, 100);
		driver_flush(&driver);
	}
	return &driver.device->medium;
}

/* Whatever the cursor was, the next one leaves nothing to send. */
static void send_twice(struct send_cursor *cursor)
{
	struct sink sink = { count_block, flush_nothing };
	const struct medium *medium = recorded_ring();
	struct ring_state state;
	int error;

	ring_scan(medium, &state);
	error = ring_send_piece(medium, &state, &sink, cursor);
	nr_sent = 0;
	error = error ?: ring_send_piece(medium, &state, &sink, cursor);
	assert(!error && !nr_sent);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autofree char *given = g_strndup(size ? (const char *)data : "", size);
	struct send_cursor cursor, again;
	BUF(text, CURSOR_TEXT_MAX + 1);

	messages.fd = -1;
	if (!cursor_parse(&cursor, given))
		memcpy(&cursor, data, min(size, sizeof(cursor)));
	cursor_format(&text, &cursor);
	assert(!buf_full(&text) && cursor_parse(&again, text.text));
	assert(!memcmp(&cursor, &again, sizeof(cursor)));
	send_twice(&cursor);
	return 0;
}
