// SPDX-License-Identifier: MIT
/*
 * The wait tracker, on events in any order, as after losses that nobody noticed. Each is four
 * bytes. No sample may claim more time than has passed.
 */
#include <assert.h>

#include "core/wait/waits.h"

#define NR_CPUS	    2
#define NR_TIDS	    8
#define ROOM	    5
#define STACK_WORDS (3 * WAIT_CHAIN_MAX)
#define START	    NSEC_PER_SEC

static u32 process_of(void *context, u32 tid)
{
	return tid % (NR_TIDS - 1);
}

static void deliver(void *context, struct record *record)
{
	u64 passed = (record->sample.time - START) / NSEC_PER_USEC;
	struct wait_entry entry;

	memcpy(&entry, record->sample.raw.at, record->sample.raw.size);
	assert(entry.asleep <= passed && entry.runnable <= passed);
	assert(entry.active + entry.asleep + entry.runnable <= passed);
	assert(entry.short_asleep + entry.short_runnable <= entry.active);
	assert(entry.irq <= entry.active && entry.held <= entry.runnable);
}

static void play(struct waits *waits, const u8 step[4], u64 time)
{
	static const u64 chain[UINT8_MAX];
	static const char names[][COMM_SIZE] = { "", "timer", "disk" };
	struct actor first = { "first", step[2] % NR_TIDS }, second = { "second", step[2] / 32 };
	struct wait_cpu *cpu = waits_at(waits, step[0] / 128, time, first.tid);

	switch (step[0] % 8) {
	case 0:
		waits_wake(waits, cpu, second.tid, step[3] % 2 ? &first : NULL);
		break;
	case 1:
		waits_fork(waits, cpu, second.tid, &first);
		break;
	case 2:
		waits_interrupt(waits, cpu, step[2] % NR_LEVELS,
				names[step[3] % ARRAY_SIZE(names)]);
		break;
	case 3:
		waits_keep_stack(waits, first.tid,
				 &(struct record){ .sample.chain = { chain, step[3] } });
		break;
	case 4:
		waits_write(waits, time, step[3] % 2);
		if (step[3] % 4 == 2)
			waits_restart(waits, time);
		break;
	default:
		waits_switch(waits, cpu, &first, step[3], &second);
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct event event;
	struct wait_cpu cpus[NR_CPUS] = { 0 };
	struct wait_task tasks[ROOM];
	u64 words[STACK_WORDS], time = START;
	struct waits waits = { NSEC_PER_MSEC, &event, process_of, deliver, NULL,       cpus,
			       tasks,	      words,  NR_CPUS,	  ROOM,	   STACK_WORDS };

	waits_restart(&waits, time);
	for (; size >= 4; data += 4, size -= 4) {
		time += (u64)data[1] * data[1] * NSEC_PER_USEC;
		play(&waits, data, time);
	}
	return 0;
}
