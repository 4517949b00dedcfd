/* SPDX-License-Identifier: MIT */
/*
 * What --off-cpu records: samples of an event that mote makes itself, in a tracepoint's form. Each
 * tells of one task, up to the sample's time, and needs no other sample to be understood:
 *
 *	|------------ active ------------|--- asleep ---|- runnable -|
 *	 running, interrupts, short waits ^ the stack    ^ the waker  ^ the sample's time
 *
 * Times are in microseconds. Each may be 0.
 */
#pragma once

#include "core/record/abi.h"

#define WAIT_EVENT    "mote:off_cpu"
#define WAIT_EVENT_ID 65535
#define WAIT_NO_PRIO  255

enum {
	WAIT_BLOCKED = 1 << 0,	    /* the sleep was uninterruptible */
	WAIT_PREEMPTED = 1 << 1,    /* there was no sleep */
	WAIT_WOKEN = 1 << 2,	    /* the waker is known */
	WAIT_BY_INTERRUPT = 1 << 3, /* it is an interrupt, of which there is at most a name */
	WAIT_OPEN = 1 << 4,    /* it goes on, and a later sample gives it again from its start */
	WAIT_UNSEEN = 1 << 5,  /* it began earlier, unseen */
	WAIT_SAMPLED = 1 << 6, /* it is short, and was picked as an example of those */
	WAIT_EXITED = 1 << 7,
};

struct wait_entry {
	u16 common_type, unused;
	u32 common_pid;
	u32 flags;
	s32 prio; /* the kernel's: 120 is nice 0, and real time is below 100 */
	u64 asleep, runnable;
	char waker_comm[COMM_SIZE];
	u32 waker_pid;
	/* The task that had the CPU longest while this one was runnable, or 0. */
	char holder_comm[COMM_SIZE];
	u32 holder_pid;
	s32 holder_prio;
	u32 held;
	/* The rest is of the active time. An interrupt is named if it took over half of theirs. */
	char irq_name[COMM_SIZE];
	u32 irq;
	u32 active;
	u32 nr_short, short_asleep, short_runnable;
};

/* Without the padding at its end. */
#define WAIT_ENTRY_SIZE (offsetof(struct wait_entry, short_runnable) + sizeof(u32))

/* The same, as tracefs would describe it. */
extern const char wait_format[];
