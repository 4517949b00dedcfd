// SPDX-License-Identifier: MIT
/*
 * The rings of all applications as one lane. Each line becomes the mark that a write to
 * trace_marker would have made. This source also keeps the time for the triggers on spans.
 */
#include <signal.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/loop/trigger.h"
#include "drivers/describe/mark_writers.h"
#include "drivers/describe/warnings.h"
#include "drivers/kernel/proc/proc.h"
#include "drivers/plan.h"
#include "drivers/source/sources.h"
#include "drivers/source/spans/app_ring.h"
#include "drivers/source/spans/app_search.h"
#include "drivers/source/spans/app_threads.h"
#include "os/clock.h"

/* So that a flood of them cannot keep the loop from its other lanes. */
#define DATAGRAMS_PER_PASS 64
#define TRIGGER_INTERVAL   (250 * NSEC_PER_MSEC)
/* Each exec makes a new one, and so may a plugin. Nothing tells that the old one is given up. */
#define RINGS_PER_PROCESS 8

struct app {
	struct app_ring ring;
	struct mote_spans_line line;
	u64 alive_at;	   /* monotonic */
	u32 pid, nr_newer; /* rings of that process */
	bool in_hand, is_gone;
};

static struct app apps[CONFIG_MAX_APPS], *oldest;
static unsigned int nr_apps, recorder;
static bool in_pass, is_stopped;
static u64 enabled_at, nr_lost;

static struct lane lane;

#define for_each_app(app) for (struct app *app = apps; app < apps + nr_apps; app++)

static void deliver_loss(u64 time, u32 pid, u64 count)
{
	nr_lost += count;
	loop_deliver_note(lane.loop, NOTE_LOSS, time, count, LOSS_SPANS,
			  (struct bytes){ (const u8 *)&pid, sizeof(pid) });
}

static bool is_known(const struct app_ring *ring)
{
	for_each_app(app) if (app->ring.inode == ring->inode) return true;
	return false;
}

static void turn_away(const struct app_ring *ring, u32 pid)
{
	static bool has_warned;

	app_ring_leave(ring, recorder);
	deliver_loss(lane.loop->time, pid, 0);
	if (!has_warned)
		warning_add("more processes wrote spans than CONFIG_MAX_APPS allows");
	has_warned = true;
}

static void attach(u32 pid, int fd, bool is_new)
{
	struct app_ring ring;

	if (!app_ring_map(&ring, fd))
		return;
	if (is_known(&ring) || nr_apps == ARRAY_SIZE(apps)) {
		if (!is_known(&ring))
			turn_away(&ring, pid);
		app_ring_unmap(&ring);
		return;
	}
	/* What an older one has overwritten is no loss. fetch() leaves out the rest of its past. */
	if (!is_new) {
		app_ring_refresh(&ring);
		ring.lost = 0;
	}
	app_ring_listen(&ring, recorder, is_new || proc_shares_network(pid));
	for_each_app(app)
	{
		if (app->pid == pid && ++app->nr_newer == RINGS_PER_PROCESS)
			app->is_gone = true;
	}
	apps[nr_apps++] = (struct app){ ring, .alive_at = enabled_at, .pid = pid };
}

static void begin_pass(void)
{
	for (int i = 0; i < DATAGRAMS_PER_PASS && app_socket_receive(lane.fd, attach); i++)
		;
	for_each_app(app)
	{
		app->is_gone |= kill((pid_t)app->pid, 0) && errno == ESRCH;
		if (!app->is_gone)
			app->alive_at = lane.loop->woken_at;
		/* The application clears the bit if it just missed the start, or left the
		 * namespace. */
		if (is_stopped)
			app_ring_leave(&app->ring, recorder);
		else if (!app_ring_has_listener(&app->ring, recorder))
			app_ring_listen(&app->ring, recorder, proc_shares_network(app->pid));
		app_ring_refresh(&app->ring);
	}
}

static void fetch(struct app *app)
{
	u64 now = lane.loop->woken_at;

	do
		app->in_hand = app_ring_read(&app->ring, app->is_gone ? NEVER : now, &app->line);
	while (app->in_hand && app->line.time < enabled_at && app->line.kind != 'N');
	/* A time that is yet to come would hold up all the lines behind it. */
	if (app->in_hand && app->line.time > now && app->line.time > clock_read(CLOCK_MONOTONIC))
		app->line.time = now;
}

static u64 peek(struct lane *unused)
{
	if (!in_pass && lane.fd >= 0)
		begin_pass();
	in_pass = true;
	oldest = NULL;
	for_each_app(app)
	{
		if (!app->in_hand)
			fetch(app);
		if (app->in_hand && (!oldest || app->line.time < oldest->line.time))
			oldest = app;
	}
	return oldest ? oldest->line.time + lane.loop->clock_offset : NEVER;
}

static void report_losses(struct app *app, u64 time)
{
	if (app->ring.lost)
		deliver_loss(time, app->pid, app->ring.lost);
	app->ring.lost = 0;
}

static void take(struct lane *unused)
{
	struct app *app = oldest;
	const struct mote_spans_line *line = &app->line;
	u32 tid = app_thread(app->pid, app->ring.own_pid, line->tid);
	u64 time = max(line->time, enabled_at) + lane.loop->clock_offset;
	BUF(text, APP_TEXT_MAX);

	app->in_hand = false;
	app->alive_at = max(app->alive_at, line->time);
	report_losses(app, time);
	if (line->kind == 'N') {
		mark_writer_suggest(app->pid, tid, line->name);
		return;
	}
	if (app_ring_text(&app->ring, line, &text))
		loop_deliver_note(lane.loop, NOTE_MARK, time, app->pid, tid,
				  (struct bytes){ (const u8 *)text.text, text.length });
}

static void rest(struct lane *unused)
{
	struct loop *loop = lane.loop;

	in_pass = false;
	for (unsigned int i = nr_apps; i--;) {
		struct app *app = &apps[i];
		u64 alive_at = app->alive_at + loop->clock_offset;

		if (app->in_hand)
			continue;
		report_losses(app, loop->time);
		if (!app->is_gone)
			continue;
		/* The note would end the spans that the process has under way in a newer ring. */
		if (app->nr_newer < RINGS_PER_PROCESS)
			loop_deliver_note(loop, NOTE_APP_GONE, max(loop->time, alive_at), app->pid,
					  alive_at, (struct bytes){ 0 });
		app_ring_unmap(&app->ring);
		*app = apps[--nr_apps];
	}
}

static int open_spans(struct loop *loop)
{
	lane = (struct lane){ .fd = -1, .peek = peek, .take = take, .rest = rest };
	return plan.spans ? loop_add_lane(loop, &lane) : 0;
}

/* A daemon has more to record than spans, so it goes on without them. */
static int enable(struct loop *loop, bool on)
{
	is_stopped = !on;
	if (!on || !plan.spans)
		return 0;
	enabled_at = clock_read(CLOCK_MONOTONIC);
	lane.fd = app_socket_open(&recorder);
	if (lane.fd >= 0)
		app_search(attach);
	else
		warning_add("spans were not recorded, for want of a socket");
	return 0;
}

static void tick(struct loop *loop)
{
	if (loop->triggers && triggers_watch_open_spans(loop->triggers, loop->time, SPAN_GRACE))
		loop_wake_within(loop, TRIGGER_INTERVAL);
}

static void finish(struct loop *loop)
{
	if (loop->triggers)
		triggers_watch_open_spans(loop->triggers, loop->time, 0);
	if (nr_lost)
		say("%llu lines of spans and counters were overwritten before they could be read\n"
		    "write fewer, or build the application with a larger MOTE_SPANS_LINES",
		    nr_lost);
}

const struct source span_source = {
	.open = open_spans,
	.enable = enable,
	.tick = tick,
	.finish = finish,
};
