// SPDX-License-Identifier: MIT
/* The history in RAM: whatever it stores is whole segments, in order. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "core/recorder/backpressure.h"
#include "core/recorder/history.h"

struct payload {
	u32 segment, index;
	u8 filling[200];
};

static struct writer fake;
static struct history history;
static bool writer_keeps_up;
static struct payload made, first_stored, last_stored;
static u32 nr_stored;

/* These two stand in for the writer, and for the pressure on it. */
bool backpressure_is_low(struct writer *writer)
{
	return writer_keeps_up;
}

void writer_put(struct writer *writer, unsigned int flags, const void *payload, size_t size)
{
	const struct payload *stored = payload;

	assert_int_equal(size, sizeof(*stored));
	assert_true(stored->segment >= last_stored.segment);
	assert_int_equal(stored->index,
			 stored->segment == last_stored.segment ? last_stored.index + 1 : 0);
	last_stored = *stored;
	if (!nr_stored++)
		first_stored = *stored;
}

/* A segment's time is ten times its number. */
static void add_segment(u32 payloads)
{
	made.segment++;
	history_begin_segment(&history, made.segment * 10);
	for (made.index = 0; made.index < payloads; made.index++)
		history_put(&history, 0, &made, sizeof(made));
}

static int arm(void **state)
{
	static u8 bytes[8 * KIB];

	history = (struct history){ &fake, { bytes, sizeof(bytes) } };
	fake.has_sink = writer_keeps_up = true;
	history_arm(&history);
	return 0;
}

static void stores_nothing_until_opened_then_from_the_time_asked(void **state)
{
	for (int i = 0; i < 100; i++)
		add_segment(3);
	assert_int_equal(nr_stored, 0);
	assert_int_equal(history_open(&history, 975), 970);
	assert_false(history_pump(&history, false));
	assert_int_equal(first_stored.segment, 97);
	assert_int_equal(nr_stored, 4 * 3);
}

static void a_slow_writer_still_gets_every_window_whole(void **state)
{
	srandom(4);
	for (int i = 0; i < 3000; i++) {
		writer_keeps_up = random() % 4 == 0;
		history_arm(&history);
		for (long n = 1 + random() % 40; n--;)
			add_segment(random() % 50 ? 1 + random() % 5 : 60);
		history_open(&history, (made.segment - random() % 8) * 10);
		if (random() % 3)
			continue;
		history_pump(&history, true);
		assert_int_equal(last_stored.segment, made.segment);
		assert_int_equal(last_stored.index, made.index - 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(stores_nothing_until_opened_then_from_the_time_asked, arm),
		cmocka_unit_test_setup(a_slow_writer_still_gets_every_window_whole, arm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
