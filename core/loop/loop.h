/* SPDX-License-Identifier: MIT */
/*
 * The poll loop: lanes, merged by time, through the triggers and the gate to the output. A loop and
 * all that it points to belong to one thread, and are in the caller's storage.
 */
#pragma once

#include <poll.h>
#include <time.h>

#include "core/loop/gate.h"
#include "core/loop/merge.h"
#include "core/loop/output.h"
#include "core/task/tasks.h"

#define LOOP_MAX_WAKERS	 8
#define LOOP_MAX_FILTERS 3

/* As a loop's clock: the kernel's own perf clock, which user space cannot read. */
#define CLOCK_UNREADABLE (-1)

/* All that a loop asks of the system. A test gives it a fake clock here. */
struct loop_ops {
	u64 (*read_clock)(clockid_t clock);
	int (*poll)(struct pollfd *polls, nfds_t count, int milliseconds);
	/* Optional: runs when all is ready and, unless there is a delay, enabled. */
	int (*started)(void);
	/* Optional: runs before that, when all is open and no event has started. */
	void (*opened)(void);
};

struct triggers;

struct loop {
	/* The owner sets these, and zeroes the rest. */
	const struct loop_ops *ops;
	const struct source *const *sources; /* in the order of opening; ends with NULL */
	struct output *output;
	struct tasks *tasks;
	struct triggers *triggers; /* or NULL */
	struct gate gate;
	struct merge merge;
	struct pollfd *polls; /* merge.max_lanes + LOOP_MAX_WAKERS of them */
	const struct event *events;
	const unsigned int *nr_events; /* sources may add some as they open */
	clockid_t clock;	       /* of every record's time */
	u64 delay;		       /* events start this long after the run */
	u64 stop_after;		       /* or 0 */
	u64 flush_time;		       /* or 0 for the output's */
	bool system_wide;
	bool starts_on_exec; /* events are enabled last, as the command's exec follows at once */

	u64 time; /* of the record in hand; between records, of the last that could have come */
	/* The same on a clock that nobody sets. Every deadline is on this one. */
	u64 monotonic;
	u64 started; /* as monotonic */
	unsigned int lanes_behind;
	bool flush_is_urgent;

	struct waker *wakers[LOOP_MAX_WAKERS];
	admit_fn *filters[LOOP_MAX_FILTERS];
	unsigned int nr_wakers, nr_filters, nr_open;
	u64 clock_offset; /* time - monotonic */
	u64 woken_at, wake_at, flush_at, enable_at, stop_at;
	bool output_is_open, has_begun, stopping;
};

/* Opens the sources and the output, and starts the events. loop_finish() must follow. */
int loop_start(struct loop *loop);
/* Sleeps until there is work, and does it. Returns 1 to go on, 0 at the end, or an error. */
int loop_turn(struct loop *loop);
/* Stops the events, takes their last records, and closes it all. */
int loop_finish(struct loop *loop);
/* The three in turn. Returns 0 or a reported error, as they do. */
int loop_run(struct loop *loop);

/* May be called at any time, as when a CPU comes online. Fails, reported, past the limit. */
int loop_add_lane(struct loop *loop, struct lane *lane);
void loop_add_waker(struct loop *loop, struct waker *waker);

/* Filters see a sample in the order in which they were added, until one refuses it. */
static inline void loop_add_filter(struct loop *loop, admit_fn *admit)
{
	loop->filters[loop->nr_filters++] = admit;
}

/*
 * @lane has @bytes waiting. From when that exceeds @limit until it is down to a quarter of it, the
 * recorder spends bytes to save time.
 */
void loop_note_backlog(struct lane *lane, u64 bytes, u64 limit);

/* A record of a source, with its event set. It need only last for the call. */
void loop_deliver(struct loop *loop, struct record *record);
/* The same for a note. @time may be the loop's own. */
void loop_deliver_note(struct loop *loop, enum note_type type, u64 time, u64 a, u64 b,
		       struct bytes data);
/* The kernel has lost @count records, or with 0 some. */
void loop_deliver_loss(struct loop *loop, u64 count);

/* Empties the lanes, if they have waited long. For an output's synthesize(). */
void loop_yield(struct loop *loop);
/* Empties them, and brings the loop's time up to now. For a source's finish() that has waited. */
void loop_catch_up(struct loop *loop);

/* The time on the clock of its records. */
u64 loop_now(const struct loop *loop);
/* The next tick comes no later than this many nanoseconds from now. */
void loop_wake_within(struct loop *loop, u64 time);
/* All that the output holds is flushed at the end of this wake-up. */
void loop_flush_soon(struct loop *loop);

/* Whether no filter, trigger or rule of the gate has to see each sample. */
static inline bool loop_passes_all(const struct loop *loop)
{
	return !loop->nr_filters && !loop->triggers && !gate_has_rules(&loop->gate);
}

/* Ends the run cleanly, as a signal does. */
static inline void loop_stop(struct loop *loop)
{
	loop->stopping = true;
}

static inline u64 loop_flush_time(const struct loop *loop)
{
	return loop->flush_time ?: loop->output->flush_time;
}

#define loop_for_each_event(each, loop)                 \
	for (const struct event *each = (loop)->events; \
	     IS_ENABLED(CONFIG_PERF) && (each) < (loop)->events + *(loop)->nr_events; (each)++)
