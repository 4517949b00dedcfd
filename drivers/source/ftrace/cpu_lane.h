/* SPDX-License-Identifier: MIT */
/* For this folder alone: the lane of one CPU's trace buffer, and the entry that it has in hand. */
#pragma once

#include "core/ftrace/trace_clock.h"
#include "core/loop/source.h"
#include "drivers/source/ftrace/instance.h"

#define NO_TID UINT32_MAX

struct cpu_lane {
	struct lane lane;
	struct trace_buffer *buffer; /* NULL once it is closed */
	u32 cpu;
	int fd;
	u8 *bytes;
	struct ftrace_page page;
	u64 time;     /* of the entry in hand, on the plan's clock */
	u64 reported; /* of the kernel's count of losses */
	u32 nr_pages; /* since it was last empty */
	u32 tid, pid; /* of the last entry of this page; the tid is NO_TID ahead of the first */
	bool is_own;  /* that thread is mote's */
	bool in_hand;
	bool dry; /* it had no more in this pass of the merge */
};

/* Takes the next entry of this page in hand, if there is one. */
static HOT_INLINE bool cpu_lane_advance(struct cpu_lane *lane)
{
	u64 time;

	lane->in_hand = ftrace_page_next(&lane->page) > 0;
	time = time_from_buffer(lane->page.time, lane->buffer->clock_offset);
	/* A record with the time 0 would count as having none. */
	lane->time = max(time, 1);
	return lane->in_hand;
}

/*
 * Delivers the entry that was in hand, if it is wanted. In a storm it goes on through the page, and
 * may leave a later entry in hand.
 */
void cpu_lane_deliver(struct cpu_lane *lane);
