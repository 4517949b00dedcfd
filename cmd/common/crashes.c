// SPDX-License-Identifier: MIT
#include "cmd/common/crashes.h"

#include <unistd.h>

#include "cmd/common/pipeline.h"
#include "cmd/common/recording.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/recorder/crash_notes.h"
#include "drivers/crash/core_pattern.h"
#include "drivers/crash/crash_socket.h"
#include "drivers/describe/warnings.h"
#include "drivers/plan.h"

/* Boot scripts set the pattern too, perhaps after mote has started, and switch_root moves mote. */
#define CLAIM_INTERVAL (5 * NSEC_PER_SEC)
#define CLAIM_EARLY    NSEC_PER_SEC
#define EARLY	       (60 * NSEC_PER_SEC)
/* So that a flood of crashes cannot keep the loop from its lanes. */
#define REPORTS_PER_TICK 4

#define REFUSAL "crashes are not caught, as that needs %s"

static struct crash_notes notes;
static struct waker waker; /* on the listener, or on a connection whose report is yet to come */
static int listener, claim_error;
static bool is_catching;

static const char *cure_of(int error)
{
	if (error == -EADDRINUSE)
		return "fewer recorders that catch them";
	return error == -EAFNOSUPPORT ? "CONFIG_UNIX" : core_pattern_cure(error);
}

static void warn(int error)
{
	if (error && error != claim_error) {
		say(REFUSAL, cure_of(error));
		warning_add(REFUSAL, cure_of(error));
	}
	claim_error = error;
}

static int open_crashes(struct loop *loop)
{
	int error;

	if (!plan.crashes)
		return 0;
	notes.tiers = &recording.tiers;
	waker.fd = listener = crash_socket_listen();
	is_catching = listener >= 0;
	error = is_catching ? core_pattern_claim() : listener;
	/* One config file should serve a whole fleet, whatever each device's kernel has. */
	if (error && !pipeline.started)
		return fail(-error, "cannot catch crashes\nthat needs %s", cure_of(error));
	warn(error);
	if (is_catching)
		loop_add_waker(loop, &waker);
	return 0;
}

static bool is_listed(const char *list, u32 id)
{
	u32 first, last;

	while (list && scan_range(&list, &first, &last))
		if (id >= first && id <= last)
			return true;
	return false;
}

/* The table also knows those of the target's descendants that have lost their parent. */
static bool is_of_target(struct loop *loop, const struct crash_report *report)
{
	const struct target *target = &plan.target;

	if (loop->system_wide || is_listed(target->tids, report->head.tid) ||
	    task_find(loop->tasks, report->head.tid))
		return true;
	for (const u32 *pid = report->ancestors; pid < report->ancestors + CRASH_ANCESTORS && *pid;
	     pid++)
		if (is_listed(target->pids, *pid) ||
		    (plan_traces_child() && *pid == (u32)target->child))
			return true;
	return false;
}

/* Returns whether there may be more. */
static bool take_report(struct loop *loop)
{
	static struct crash_report report;
	int fd = waker.fd == listener ? crash_socket_accept(listener) : waker.fd, error;

	if (fd < 0)
		return false;
	error = crash_socket_receive(fd, &report);
	waker.fd = error == -EAGAIN ? fd : listener;
	if (error == -EAGAIN)
		return false;
	close(fd);
	if (error && error != -EBADMSG)
		fail(-error, "the report of a crash is lost: %m");
	if (!error && is_of_target(loop, &report))
		crash_notes_put(&notes, &report);
	return true;
}

static void tick(struct loop *loop)
{
	static u64 claim_at;

	if (!is_catching)
		return;
	for (int i = 0; waker.ready && i < REPORTS_PER_TICK && take_report(loop); i++)
		continue;
	crash_notes_count(&notes, false);
	if (loop->monotonic >= claim_at) {
		claim_at = loop->monotonic +
			   (loop->monotonic < EARLY ? CLAIM_EARLY : CLAIM_INTERVAL);
		warn(core_pattern_claim());
	}
	if (claim_error != -ENOSYS)
		loop_wake_within(loop, claim_at - loop->monotonic);
}

static void finish(struct loop *loop)
{
	if (!is_catching)
		return;
	for (int i = 0; i < CRASH_BACKLOG && take_report(loop); i++)
		continue;
	crash_notes_count(&notes, true);
}

static void close_crashes(void)
{
	if (!is_catching)
		return;
	close(listener);
	if (!crash_socket_send(NULL))
		core_pattern_release();
}

const struct source crash_source = {
	.open = open_crashes,
	.tick = tick,
	.finish = finish,
	.close = close_crashes,
};
