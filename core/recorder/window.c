// SPDX-License-Identifier: MIT
#include "core/recorder/window.h"

#include "core/block/crc32c.h"
#include "core/lib/message.h"
#include "core/recorder/emit.h"

/* While the history drains, the loop comes back this often to feed the writer. */
#define PUMP_INTERVAL (20 * NSEC_PER_MSEC)

static void warn(struct window *window, const char *cause, const char *cure)
{
	say("%s\n%s", cause, cure);
	emit_info(window->recorder, WARNING_INFO "=%s", cause);
}

/* What the armed history holds is not yet stored, so an order must not wait behind it. */
static void order(struct window *window, struct incident_order order)
{
	if (!IS_ENABLED(CONFIG_LOGBOOK) || !window->pins)
		return;
	if (window->only_windows)
		writer_put(window->recorder->writer, BLOCK_RING_STATE, &order, sizeof(order));
	else
		recorder_order(window->recorder, order);
}

/* Returns when it really begins. */
static u64 open_window(struct window *window, const char *cause, u64 from)
{
	struct recorder *recorder = window->recorder;
	struct history *history = recorder->history;
	u64 start;

	/* What the history still owes the writer belongs to the last incident, which this joins. */
	if (!window->only_windows || !history_pump(history, false))
		order(window, (struct incident_order){ window->only_windows ? INCIDENT_FROM_HERE :
									      INCIDENT_FROM_SEGMENT,
						       crc32c(cause, strlen(cause)),
						       recorder_segments_since(recorder, from) });
	window->count++;
	if (!window->only_windows)
		return max(from, recorder->loop->started);
	start = history_open(history, from);
	window->opened_at_bytes = recorder->bytes - queue_used(&history->queue);
	if (start > from && history->has_forgotten)
		warn(window, "the history in RAM holds less than --before asks for",
		     "record less, or raise CONFIG_HISTORY_BITS");
	return max(start, from);
}

static void reach_edge(struct window *window)
{
	if (IS_ENABLED(CONFIG_OFF_CPU) && window->at_edge)
		window->at_edge();
}

u64 window_fire(struct window *window, const char *cause, u64 lasted)
{
	struct loop *loop = window->recorder->loop;
	u64 now = loop->monotonic, from = now - min(window->before + lasted, now);

	window_advance(window);
	if (window->state != WINDOW_OPEN)
		loop_flush_soon(loop);
	if (!window_in_use(window))
		return 0;
	window->closes_at = now + window->after;
	if (window->state != WINDOW_OPEN) {
		verbose("storing a window: %s", cause);
		from = open_window(window, cause, from);
		window->state = WINDOW_OPEN;
		reach_edge(window);
	}
	return now - min(from, now);
}

static void check_size(struct window *window)
{
	const struct sink_traits *traits = &window->recorder->writer->traits;
	u64 size = window->recorder->bytes - window->opened_at_bytes;

	if (!window->pins && traits->capacity && size > traits->capacity - traits->segment_bytes)
		warn(window, "a window is larger than the ring, so its start is overwritten",
		     "use a larger --size, or a shorter --before or --after");
}

void window_advance(struct window *window)
{
	struct recorder *recorder = window->recorder;

	if (window->state != WINDOW_OPEN || recorder->loop->monotonic <= window->closes_at)
		return;
	window->state = WINDOW_CLOSING;
	reach_edge(window);
	window->closed_time = window->closes_at + recorder->loop->clock_offset;
	if (window->lookups)
		window->ticket = window->lookups->request(window->lookups);
	if (window->only_windows) {
		check_size(window);
		history_arm(recorder->history);
		recorder_cut(recorder);
	}
	loop_flush_soon(recorder->loop);
}

void window_tick(struct window *window)
{
	struct recorder *recorder = window->recorder;
	struct loop *loop = recorder->loop;
	bool is_draining;

	window_advance(window);
	is_draining = recorder->history && history_pump(recorder->history, false);
	if (is_draining && recorder->writer->has_sink)
		loop_wake_within(loop, PUMP_INTERVAL);
	if (window->state == WINDOW_OPEN)
		loop_wake_within(loop, window->closes_at - loop->monotonic + NSEC_PER_MSEC);
	if (window->state != WINDOW_CLOSING || is_draining ||
	    (window->lookups && !window->lookups->is_done(window->lookups, window->ticket, false)))
		return;
	order(window, (struct incident_order){ INCIDENT_END });
	window->state = WINDOW_ARMED;
	loop_flush_soon(loop);
}

/* The addition has the time at which the window closed, which keeps the stored stream in order. */
static void swap_times(struct window *window)
{
	struct loop *loop = window->recorder->loop;
	u64 time = loop->time;

	loop->time = window->closed_time;
	window->closed_time = time;
}

bool window_begin_addition(struct window *window)
{
	struct recorder *recorder = window->recorder;

	recorder_flush(recorder);
	if (history_pump(recorder->history, false))
		return false;
	swap_times(window);
	recorder_bypass_history(recorder, true);
	return true;
}

void window_end_addition(struct window *window)
{
	recorder_flush(window->recorder);
	swap_times(window);
	recorder_bypass_history(window->recorder, false);
}
