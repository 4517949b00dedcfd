// SPDX-License-Identifier: MIT
/* The queue, the merge and the gate. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#undef fail

#include "core/lib/message.h"
#include "core/loop/gate.h"
#include "core/loop/merge.h"
#include "core/recorder/queue.h"
#include "os/stderr.h"

#define LANES	 5
#define PER_LANE 400

static size_t size_of_payload(u32 number)
{
	return number * 37 % 300;
}

static void the_queue_keeps_order_as_its_counts_wrap(void **state)
{
	static u8 bytes[KIB];
	static struct block block;
	struct queue queue = { bytes, sizeof(bytes), UINT32_MAX - 5000, UINT32_MAX - 5000, 0 };
	u32 pushed = 0, popped = 0;
	u8 payload[300];

	srandom(1);
	while (popped < 1000) {
		if (random() % 2 && queue_fits(&queue, size_of_payload(pushed))) {
			memset(payload, (u8)pushed, sizeof(payload));
			queue_push(&queue, pushed % 4, payload, size_of_payload(pushed));
			pushed++;
		} else if (queue_used(&queue)) {
			memset(payload, (u8)popped, sizeof(payload));
			queue_pop(&queue, &block);
			assert_int_equal(block.header.flags, popped % 4);
			assert_int_equal(block.header.size, size_of_payload(popped));
			assert_memory_equal(block.payload, payload, block.header.size);
			popped++;
		}
	}
}

static struct fake_lane {
	struct lane lane;
	u64 times[PER_LANE];
	unsigned int next;
} lanes[LANES];

static u64 newest_taken, nr_taken;

static u64 peek(struct lane *lane)
{
	struct fake_lane *fake = (struct fake_lane *)lane;

	return fake->next < PER_LANE ? fake->times[fake->next] : NEVER;
}

static void take(struct lane *lane)
{
	assert_true(peek(lane) >= newest_taken);
	newest_taken = peek(lane);
	nr_taken++;
	((struct fake_lane *)lane)->next++;
}

static void the_merge_takes_all_in_time_order_up_to_its_limit(void **state)
{
	struct merge_slot slots[LANES];
	struct merge merge = { slots, LANES, LANES };

	srandom(2);
	for (int i = 0; i < LANES; i++) {
		lanes[i].lane = (struct lane){ .peek = peek, .take = take };
		slots[i].lane = &lanes[i].lane;
		for (u64 n = 0, time = 1; n < PER_LANE; n++)
			lanes[i].times[n] = time += random() % 8 ? random() % 3 : random() % 200;
	}
	for (u64 limit = 0; nr_taken < LANES * PER_LANE; limit += random() % 500) {
		merge_pass(&merge, limit);
		assert_true(newest_taken <= limit);
		for (int i = 0; i < LANES; i++)
			assert_true(peek(&lanes[i].lane) > limit);
	}
}

static const struct event events[] = { { .name = "a" }, { .name = "b" }, { .name = "c" } };

/* Each letter is a sample of the event with that name. */
static void assert_passes(struct gate gate, const char *samples, const char *expected)
{
	char passed[32] = "", *next = passed;

	assert_int_equal(gate_init(&gate, events, ARRAY_SIZE(events)), 0);
	for (; *samples; samples++)
		if (gate_admit(&gate, &events[*samples - 'a']))
			*next++ = *samples;
	assert_string_equal(passed, expected);
}

static void the_gate_switches_and_counts(void **state)
{
	assert_passes((struct gate){ "a", "c" }, "bcabbcbab", "bbb");
	assert_passes((struct gate){ "a", "c", true }, "bcabbcbab", "abbcab");
	assert_passes((struct gate){ NULL, "c" }, "abcab", "ab");
	assert_passes((struct gate){ "a", "a" }, "babbabab", "bbb");
	assert_passes((struct gate){ .max_events = 2 }, "abc", "ab");

	messages.fd = -1;
	assert_int_equal(gate_init(&(struct gate){ "d" }, events, ARRAY_SIZE(events)), -EMISUSE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_queue_keeps_order_as_its_counts_wrap),
		cmocka_unit_test(the_merge_takes_all_in_time_order_up_to_its_limit),
		cmocka_unit_test(the_gate_switches_and_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
