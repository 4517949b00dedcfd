// SPDX-License-Identifier: MIT
/* The wait tracker, on schedules that are played to it. Times are in microseconds. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "core/wait/waits.h"

#define START	    1000000
#define MIN	    1000
#define OUTSIDER    99
#define ROOM	    4
#define STACK_WORDS (2 * (WAIT_CHAIN_MAX + 8))

enum {
	IDLE,
	ANN,
	BOB,
	EVE
};

enum {
	PREEMPTED = 0x100,
	ASLEEP = 1,
	DEAD = 0x10
};

static struct waits waits;
static struct written {
	struct wait_entry entry;
	u64 time, leaf;
} written[1 << 16];
static unsigned int nr_written;
static u32 current[2];

static u32 process_of(void *context, u32 tid)
{
	return tid == OUTSIDER ? 0 : tid;
}

static void deliver(void *context, struct record *record)
{
	struct written *next = &written[nr_written++];

	assert_true(nr_written < ARRAY_SIZE(written));
	memcpy(&next->entry, record->sample.raw.at, record->sample.raw.size);
	next->time = record->sample.time / NSEC_PER_USEC - START;
	next->leaf = record->sample.chain.nr ? record->sample.chain.at[0] : 0;
}

static u64 ns(u64 time)
{
	return (START + time) * NSEC_PER_USEC;
}

static int start(void **state)
{
	static struct event event;
	static struct wait_cpu cpus[ARRAY_SIZE(current)];
	static struct wait_task tasks[ROOM];
	static u64 words[STACK_WORDS];

	waits = (struct waits){
		MIN * NSEC_PER_USEC, &event, process_of, deliver, NULL, cpus, tasks, words,
		ARRAY_SIZE(cpus),    ROOM,   STACK_WORDS
	};
	waits_restart(&waits, ns(0));
	nr_written = current[0] = current[1] = 0;
	return 0;
}

static struct wait_cpu *at(u64 time, u32 cpu)
{
	return waits_at(&waits, cpu, ns(time), current[cpu]);
}

/* The stack of a task is the time at which it left. */
static void switch_to(u64 time, u32 cpu, u64 state, u32 next)
{
	struct record sample = { .sample.chain = { &time, 1 } };

	waits_keep_stack(&waits, current[cpu], &sample);
	waits_switch(&waits, at(time, cpu), &(struct actor){ "prev", current[cpu], 120 }, state,
		     &(struct actor){ "next", next, 120 });
	current[cpu] = next;
}

static void wake(u64 time, u32 cpu, u32 tid)
{
	waits_wake(&waits, at(time, cpu), tid, &(struct actor){ "waker", current[cpu] });
}

static void interrupt(u64 time, enum interrupt_level level, const char *name)
{
	char padded[COMM_SIZE] = "";

	memcpy(padded, name, strlen(name) + 1);
	waits_interrupt(&waits, at(time, 0), level, padded);
}

static const struct written *last_of(u32 tid)
{
	unsigned int i = nr_written;

	while (i && written[i - 1].entry.common_pid != tid)
		i--;
	assert_true(i);
	return &written[i - 1];
}

static void a_long_wait_has_its_stack_its_waker_and_who_held_the_cpu(void **state)
{
	const struct wait_entry *entry = &written[0].entry;

	switch_to(0, 0, PREEMPTED, ANN);
	switch_to(100, 0, ASLEEP, OUTSIDER);
	wake(5100, 0, ANN);
	switch_to(7100, 0, ASLEEP, ANN);
	assert_int_equal(nr_written, 1);
	assert_int_equal(written[0].leaf, 100);
	assert_int_equal(entry->active, 100);
	assert_int_equal(entry->asleep, 5000);
	assert_int_equal(entry->runnable, 2000);
	assert_int_equal(entry->waker_pid, OUTSIDER);
	assert_int_equal(entry->holder_pid, OUTSIDER);
	assert_in_range(entry->held, 1999, 2000);
}

static void a_wakeup_may_come_before_the_sleep(void **state)
{
	switch_to(0, 0, PREEMPTED, ANN);
	switch_to(0, 1, PREEMPTED, BOB);
	wake(99, 1, ANN);
	switch_to(100, 0, ASLEEP, IDLE);
	switch_to(3100, 0, PREEMPTED, ANN);
	assert_int_equal(last_of(ANN)->entry.runnable, 3000);
	assert_int_equal(last_of(ANN)->entry.waker_pid, BOB);
}

static void the_interrupted_task_is_no_waker_and_loses_the_time(void **state)
{
	switch_to(0, 0, PREEMPTED, ANN);
	switch_to(10, 0, ASLEEP, BOB);
	interrupt(2000, LEVEL_SOFT, "BLOCK");
	interrupt(2100, LEVEL_HARD, "disk");
	waits_wake(&waits, at(2200, 0), ANN, NULL);
	interrupt(2800, LEVEL_HARD, "");
	interrupt(2900, LEVEL_SOFT, "");
	switch_to(3000, 0, DEAD, ANN);
	assert_int_equal(last_of(ANN)->entry.waker_pid, 0);
	assert_string_equal(last_of(ANN)->entry.waker_comm, "disk");
	assert_int_equal(last_of(BOB)->entry.irq, 900);
	assert_string_equal(last_of(BOB)->entry.irq_name, "disk");
}

static void an_open_wait_is_written_ever_more_rarely_and_always_whole(void **state)
{
	static const u64 seconds[] = { 1, 2, 4, 8, 16, 32, 48 };

	switch_to(0, 0, PREEMPTED, ANN);
	switch_to(0, 0, ASLEEP, IDLE);
	for (u64 second = 1; second < 60; second++)
		waits_write(&waits, ns(second * 1000000), true);
	assert_int_equal(nr_written, ARRAY_SIZE(seconds));
	for (unsigned int i = 0; i < nr_written; i++) {
		assert_int_equal(written[i].entry.asleep, seconds[i] * 1000000);
		assert_int_equal(written[i].entry.flags, WAIT_OPEN);
	}
}

static void what_finds_no_room_is_counted_and_invents_no_wait(void **state)
{
	for (u64 tid = 1; tid <= ROOM + 1; tid++)
		switch_to(10 * tid, 0, ASLEEP, tid);
	switch_to(5000, 0, ASLEEP, ANN);
	assert_int_equal(last_of(ANN)->leaf, 20);
	switch_to(6000, 0, DEAD, EVE);
	assert_int_equal(last_of(EVE)->leaf, 0);
	assert_int_equal(last_of(EVE)->entry.asleep, 6000 - 40);
	assert_true(waits.lost_tasks && waits.lost_stacks);

	switch_to(9000, 0, ASLEEP, ROOM + 1);
	assert_int_equal(last_of(ROOM + 1)->entry.asleep, 4000);
	assert_true(last_of(ROOM + 1)->entry.flags & WAIT_UNSEEN);
}

static void no_time_of_a_random_schedule_goes_missing(void **state)
{
	u64 ran[EVE + 1] = { 0 }, told[EVE + 1] = { 0 }, waited[EVE + 1] = { 0 }, time = 0;
	unsigned int seed = 1;

	for (int step = 0; step < 50000; step++) {
		u32 cpu = rand_r(&seed) % 2, next = rand_r(&seed) % (EVE + 1);
		u64 passed = rand_r(&seed) % 200;

		time += passed;
		ran[current[0]] += passed;
		ran[current[1]] += passed;
		if (next != current[cpu] && (!next || next != current[!cpu]))
			switch_to(time, cpu, rand_r(&seed) % 2 ? ASLEEP : PREEMPTED, next);
		else
			wake(time, cpu, 1 + rand_r(&seed) % EVE);
	}
	waits_write(&waits, ns(time), false);
	assert_in_range(nr_written, 1000, 10000);
	for (const struct written *each = written; each < written + nr_written; each++) {
		const struct wait_entry *entry = &each->entry;
		u32 tid = entry->common_pid;

		told[tid] += entry->active + entry->asleep + entry->runnable;
		assert_int_equal(told[tid], each->time);
		waited[tid] += entry->short_asleep + entry->short_runnable + entry->asleep +
			       entry->runnable;
	}
	for (u32 tid = ANN; tid <= EVE; tid++)
		assert_int_equal(waited[tid], time - ran[tid]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_long_wait_has_its_stack_its_waker_and_who_held_the_cpu,
				       start),
		cmocka_unit_test_setup(a_wakeup_may_come_before_the_sleep, start),
		cmocka_unit_test_setup(the_interrupted_task_is_no_waker_and_loses_the_time, start),
		cmocka_unit_test_setup(an_open_wait_is_written_ever_more_rarely_and_always_whole,
				       start),
		cmocka_unit_test_setup(what_finds_no_room_is_counted_and_invents_no_wait, start),
		cmocka_unit_test_setup(no_time_of_a_random_schedule_goes_missing, start),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
