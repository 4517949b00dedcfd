// SPDX-License-Identifier: MIT
/* When the worker passes over kallsyms, on a fake clock, and who then gets the names. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/recorder/emit.h"
#include "drivers/describe/kernel_lookups.h"
#include "drivers/kernel/proc/kallsyms.h"

#include <cmocka.h>

#define KERNEL	     0xffffffff81000000ull
#define STEP	     64
#define NR_FUNCTIONS 5000
#define NR_COMMON    200
#define MINUTES	     60

static _Atomic u64 now = NSEC_PER_SEC;
static _Atomic unsigned int nr_passes;
static bool is_named[NR_FUNCTIONS];
static struct described_entry entries[2 * NR_FUNCTIONS];
static struct recorder recorder = { .described = { entries, ARRAY_SIZE(entries) } };
static struct loop loop;

u64 __wrap_clock_read(clockid_t clock);
void __wrap_recorder_prepare(struct recorder *unused);
void __wrap_emit_note(struct recorder *to, enum note_type type, u64 address, u64 size,
		      const void *name, size_t length);
int __wrap_kallsyms_each(int (*visit)(void *, const struct kallsym *), void *context);

/* A pass takes no CPU time, so its cost is no reason to put one off. */
u64 __wrap_clock_read(clockid_t clock)
{
	return clock == CLOCK_MONOTONIC ? now : 0;
}

void __wrap_recorder_prepare(struct recorder *unused)
{
}

void __wrap_emit_note(struct recorder *to, enum note_type type, u64 address, u64 size,
		      const void *name, size_t length)
{
	assert_int_equal(KERNEL + strtoul(name, NULL, 10) * STEP, address);
	is_named[(address - KERNEL) / STEP] = true;
}

int __wrap_kallsyms_each(int (*visit)(void *, const struct kallsym *), void *context)
{
	int result = 0;

	nr_passes++;
	for (u64 i = 0; i <= NR_FUNCTIONS && !result; i++) {
		char name[16];

		snprintf(name, sizeof(name), "%llu", i);
		result = visit(context, &(struct kallsym){ KERNEL + i * STEP, 't', name });
	}
	return result;
}

static void finish(u32 ticket)
{
	while (!kernel_lookups.is_done(&kernel_lookups, ticket, true))
		if (kernel_lookups.has_found(&kernel_lookups, &recorder))
			kernel_lookups.emit_found(&kernel_lookups, &recorder);
}

/* The common functions, and one that is new. */
static void pass_a_second(unsigned int rare)
{
	for (u64 i = 0; i < NR_COMMON; i++)
		kernel_function_want(&recorder, KERNEL + i * STEP + 4);
	kernel_function_want(&recorder, KERNEL + (u64)rare * STEP);
	now += NSEC_PER_SEC;
	loop.monotonic = now;
	kernel_lookup_source.tick(&loop);
	kernel_lookups.is_done(&kernel_lookups, 0, true);
	if (kernel_lookups.has_found(&kernel_lookups, &recorder))
		kernel_lookups.emit_found(&kernel_lookups, &recorder);
}

static void a_daemon_makes_a_pass_soon_then_one_in_ten_minutes(void **state)
{
	unsigned int rare = NR_COMMON;

	loop.started = now;
	assert_true(kernel_lookups_start() > 0);
	while (rare < NR_COMMON + 30)
		pass_a_second(rare++);
	assert_true(is_named[0] && is_named[NR_COMMON]);
	while (rare < NR_COMMON + 30 + MINUTES * 60)
		pass_a_second(rare++);
	assert_int_equal(nr_passes, 1 + MINUTES / 10);

	/* A snapshot does not wait for the next. */
	pass_a_second(rare);
	assert_false(is_named[rare]);
	finish(kernel_lookups.request(&kernel_lookups));
	for (unsigned int i = 0; i <= rare; i++)
		assert_true(is_named[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_daemon_makes_a_pass_soon_then_one_in_ten_minutes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
