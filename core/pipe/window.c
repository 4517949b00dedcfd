// SPDX-License-Identifier: MIT
#include "core/pipe/window.h"

#include <string.h>

#include "core/lib/message.h"
#include "core/pipe/history.h"
#include "core/pipe/loop.h"
#include "core/pipe/recorder.h"
#include "core/pipe/run.h"
#include "core/pipe/writer.h"

/* While the history drains, the loop comes back this often to feed the writer. */
#define PUMP_INTERVAL (20 * NSEC_PER_MSEC)

struct window window;

static u64 closes_at;

void window_fire(u64 lasted, const char *reason)
{
	u64 before = min(window.before + lasted, loop.time), start;

	if (window.in_use && !window.is_open) {
		start = history_open(loop.time - before);
		verbose("storing a window: %s", reason);
		window.count++;
		/* The note says what there really is: RAM may hold less than was asked for. */
		if (start > loop.time - before)
			before = loop.time - min(start, loop.time);
	}
	emit_note(NOTE_TRIGGER, before, window.after, reason, strlen(reason));
	if (!window.is_open)
		loop_flush_soon();
	window.is_open = window.in_use;
	closes_at = loop.time + window.after;
}

void window_advance(void)
{
	if (!window.is_open || loop.time <= closes_at)
		return;
	window.is_open = false;
	history_arm();
	recorder_cut();
	loop_flush_soon();
}

bool window_is_stored(void)
{
	return !window.is_open && !history_pump(false) && writer_is_idle();
}

static void tick(u64 now)
{
	if (!history_in_use())
		return;
	window_advance();
	if (window.is_open)
		loop_wake_within(max(closes_at, now) - now + NSEC_PER_MSEC);
	if (history_pump(false) && writer.sink)
		loop_wake_within(PUMP_INTERVAL);
}

/* The note of a clean end follows. It is stored, in a segment of its own, if anything else was. */
static void finish(void)
{
	if (!window.count || window.is_open)
		return;
	recorder_cut();
	history_open(NEVER);
}

const struct source window_source = {
	.tick = tick,
	.finish = finish,
};
