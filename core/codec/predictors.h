/* SPDX-License-Identifier: MIT */
/* The small predictors and rules that both versions of the format have. None of them may change. */
#pragma once

#include "core/codec/mix.h"
#include "core/record/note.h"

/*
 * A run must spend a byte on each WORK_PER_BYTE of what it decodes to, so that a small file cannot
 * keep the host busy for long. Real records seldom come near that.
 */
#define WORK_PER_BYTE	1024
#define WORK_PER_RECORD 64

#define TIMER_FRACTION_BITS 4
#define TIMER_MISSES_MAX    2

/* The rhythm of one event on one CPU, or in one task if its samples name no CPU. */
struct sample_timer {
	u64 time; /* when the last sample was due */
	u64 period;
	u32 interval; /* with TIMER_FRACTION_BITS */
	u32 misses;
};

static HOT_INLINE u64 timer_due(const struct sample_timer *timer)
{
	return timer->time +
	       ((timer->interval + BIT(TIMER_FRACTION_BITS - 1)) >> TIMER_FRACTION_BITS);
}

/* How far a sample may be from its time. */
static HOT_INLINE s32 timer_reach(const struct sample_timer *timer)
{
	return timer->interval >> (TIMER_FRACTION_BITS + 3);
}

/* Its task slept, or this timer is new. */
static HOT_INLINE bool timer_is_late(const struct sample_timer *timer, u64 now)
{
	return timer_due(timer) + timer_reach(timer) < now;
}

/* A timer's interrupt comes late by a varying amount, but the timer keeps its own phase. */
static HOT_INLINE void timer_follow(struct sample_timer *timer, u64 due, u64 time)
{
	s64 error = (s64)(time - due);
	u64 gap = time - timer->time;

	if (error >= -timer_reach(timer) && error <= timer_reach(timer)) {
		timer->time = due + (error >> (timer->misses ? 0 : 1));
		timer->interval += (s32)error;
		timer->misses = 0;
		return;
	}
	if (timer->misses == TIMER_MISSES_MAX || !timer->interval)
		timer->interval = gap < INT32_MAX >> TIMER_FRACTION_BITS ?
					  gap << TIMER_FRACTION_BITS :
					  0;
	timer->misses += timer->misses < TIMER_MISSES_MAX;
	timer->time = time;
}

/* Counts and times grow by much the same from one sample of a counter to its next. */
struct counter {
	u64 value, step;
	bool steady; /* its last two steps were alike */
};

static inline u64 counter_guess(const struct counter *counter)
{
	return counter->value + (counter->steady ? counter->step : 0);
}

static inline void counter_follow(struct counter *counter, u64 value)
{
	u64 step = value - counter->value;

	*counter = (struct counter){ value, step, step - counter->step / 2 < counter->step };
}

#define LEAD_JUMP_BITS 20

/*
 * The lead of the graph tracer's clock over the buffer's. It creeps by about the error's root, so
 * that an interrupt hardly moves it.
 */
static inline void lead_follow(u64 *lead, u64 seen)
{
	s64 error = (s64)(seen - *lead);
	unsigned int length = bit_length(error < 0 ? ~error : error);

	if (length > LEAD_JUMP_BITS)
		*lead = seen;
	else
		*lead += (error > 0 ? 1 : -1) * (s64)(1 + (1 << length / 2) / 2);
}

#define PAGE_BITS 12

/* Where addresses are whole pages, rotating puts their zeros where they cost nothing. */
static inline u64 to_pages(u64 value)
{
	return value >> PAGE_BITS | value << (64 - PAGE_BITS);
}

static inline u64 from_pages(u64 value)
{
	return value << PAGE_BITS | value >> (64 - PAGE_BITS);
}

/* How many bytes at the start of a side-band record's body are numbers that the model knows. */
static inline u32 front_size(u32 type, u32 body_size)
{
	u32 size = type >= NOTE_EVENT ? sizeof(struct note) : 0;

	if (type == PERF_RECORD_MMAP)
		size = sizeof(struct mmap_body);
	else if (type == PERF_RECORD_MMAP2)
		size = sizeof(struct mmap2_body);
	else if (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT)
		size = sizeof(struct task_body);
	else if (type == PERF_RECORD_COMM || type == PERF_RECORD_SWITCH_CPU_WIDE)
		size = sizeof(struct comm_body);
	return size <= body_size ? size : 0;
}

/* The fields of a sample that are one word each, and have no model of their own. */
#define PLAIN_WORDS                                                               \
	(PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT |      \
	 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_PHYS_ADDR | \
	 PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)
