/* SPDX-License-Identifier: MIT */
/*
 * Between a trace buffer's clock and the recording's, which is @offset ahead of it.
 *
 * The scheduler's clock, which stamps a boot's events, can start half a second before the monotonic
 * one, so the first events would fall below zero. Instead, the time up to twice that lead runs at
 * half speed. That keeps their order, and can be undone.
 */
#pragma once

#include "core/lib/types.h"

/* The NOTE_INFO key that holds the offset of an adopted buffer, in nanoseconds. */
#define BOOT_OFFSET_INFO "boot_clock_offset"

static inline u64 time_from_buffer(u64 time, s64 offset)
{
	return offset < 0 && time / 2 < -(u64)offset ? time / 2 : time + offset;
}

static inline u64 time_to_buffer(u64 time, s64 offset)
{
	if (offset >= 0)
		return time - min((u64)offset, time);
	return time < -(u64)offset ? time * 2 : time - offset;
}
