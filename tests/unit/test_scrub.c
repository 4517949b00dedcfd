// SPDX-License-Identifier: MIT
/* Scrubbing keeps just the words that a plain search finds in the code or the stack. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/event/event.h"
#include "core/lib/byte_order.h"
#include "core/task/scrub.h"
#include "core/task/scrub_chain.h"
#include "tests/unit/support/random_record.h"

#define PID	 7
#define NR_MAPS	 6
#define NR_WORDS 512

/* The stack as far as it counts, then the code. */
static struct range {
	u64 start, size;
} ranges[1 + NR_MAPS];

static bool is_kept(u64 word)
{
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		if (word - ranges[i].start < ranges[i].size)
			return true;
	return false;
}

/* Most are at the edge of a range, or a multiple of a large power of two away from that. */
static u64 pick_word(u64 *seed)
{
	const struct range *range = &ranges[random_next(seed) % ARRAY_SIZE(ranges)];
	u64 edge = range->start + (random_next(seed) % 2 ? range->size : 0);
	const u64 choices[] = { 0, edge, edge - 4, edge + BIT(16 + random_next(seed) % 15),
				range->start + random_next(seed) % range->size };

	return choices[random_next(seed) % ARRAY_SIZE(choices)] & ~3ull;
}

static void map_code(struct tasks *tasks, u64 *seed, u64 base)
{
	struct task *process = task_get(tasks, PID, PID);

	for (struct range *range = ranges + 1; range <= ranges + NR_MAPS; range++) {
		struct mmap2_body body = {
			.start = base + random_next(seed) % (256 * KIB) * 4 * KIB,
			.length = (1 + random_next(seed) % BIT(random_next(seed) % 18)) * 4 * KIB,
		};

		*range = (struct range){ body.start, body.length };
		process->maps = maps_add(&tasks->maps, process->maps, &body, "code", false);
	}
}

static void check_stack(u64 seed, u64 user_abi)
{
	static struct scrubber scrubber;
	const struct arch_abi *abi = arch_of_task(arch_kernel(), user_abi);
	const size_t size = abi->word_size;
	u64 base = size == sizeof(u64) ? 0x7f00000000 : MIB, sp = base + BIT(31) + seed * 4096;
	struct event event = { .attr.sample_regs_user = BIT(abi->sp) };
	struct record record = { PERF_RECORD_SAMPLE, .event = &event };
	struct task table[TASK_WAYS] = { 0 };
	struct map maps[1 + NR_MAPS] = { 0 };
	struct mapped_file files[2] = { 0 };
	struct tasks tasks = { table, TASK_WAYS, { maps, files, ARRAY_SIZE(maps), 2 } };
	u64 stack[NR_WORDS];
	u8 *bytes = (u8 *)stack;

	ranges[0] = (struct range){ sp - 256, 256 + sizeof(stack) + 64 * KIB };
	map_code(&tasks, &seed, base);
	for (size_t at = 0; at < sizeof(stack); at += size)
		store_bytes(bytes + at, pick_word(&seed), size);
	record.sample = (struct sample){ .pid = PID,
					 .user_abi = user_abi,
					 .user_regs = { &sp, 1 },
					 .stack = { bytes, sizeof(stack) },
					 .stack_used = sizeof(stack) };

	scrub(&scrubber, &tasks, &record);
	for (size_t at = 0; at < sizeof(stack); at += size) {
		u64 word = load_bytes(bytes + at, size);

		assert_int_equal(load_bytes(record.sample.stack.at + at, size),
				 is_kept(word) ? word : 0);
	}
}

static void tasks_of_either_width_keep_only_their_pointers(void **state)
{
	for (u64 seed = 1; seed <= 200; seed++) {
		check_stack(seed, PERF_SAMPLE_REGS_ABI_64);
		check_stack(seed, PERF_SAMPLE_REGS_ABI_32);
	}
}

static bool follows_code(u64 word)
{
	for (size_t i = 1; i < ARRAY_SIZE(ranges); i++)
		if (word - 1 - ranges[i].start < ranges[i].size)
			return true;
	return false;
}

static void check_chain(u64 seed, u32 length)
{
	enum {
		HEAD = 4
	};
	struct task table[TASK_WAYS] = { 0 };
	struct map maps[1 + NR_MAPS] = { 0 };
	struct mapped_file files[2] = { 0 };
	struct tasks tasks = { table, TASK_WAYS, { maps, files, ARRAY_SIZE(maps), 2 } };
	u64 chain[NR_WORDS] = { PERF_CONTEXT_KERNEL, -MIB, PERF_CONTEXT_USER, seed };
	u64 expected[NR_WORDS];
	struct record record = { .sample = { .pid = PID, .chain = { chain, length } } };
	struct scrubbed_chain copy;
	u32 count = min(length, HEAD);

	ranges[0] = (struct range){ PERF_CONTEXT_USER, 1 };
	map_code(&tasks, &seed, MIB);
	memcpy(expected, chain, sizeof(chain));
	for (u32 i = HEAD; i < length; i++) {
		chain[i] = pick_word(&seed);
		if (follows_code(chain[i]) && count < SCRUBBED_CHAIN_MAX)
			expected[count++] = chain[i];
	}
	for (int turn = 0; turn < 2; turn++) {
		scrub_chain(&copy, &tasks, &record);
		assert_int_equal(record.sample.chain.nr, count);
		assert_memory_equal(record.sample.chain.at, expected, count * sizeof(u64));
	}

	record.sample.pid++;
	scrub_chain(&copy, &tasks, &record);
	assert_int_equal(record.sample.chain.nr, min(length, HEAD));
}

static void a_chain_keeps_the_callers_that_are_in_code(void **state)
{
	for (u64 seed = 1; seed <= 400; seed++)
		check_chain(seed, seed % 8 ? 1 + seed % 23 : NR_WORDS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tasks_of_either_width_keep_only_their_pointers),
		cmocka_unit_test(a_chain_keeps_the_callers_that_are_in_code),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
