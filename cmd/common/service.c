// SPDX-License-Identifier: MIT
#include "cmd/common/service.h"

#include <string.h>
#include <unistd.h>

#include "cmd/common/channel.h"
#include "cmd/common/status.h"
#include "core/lib/message.h"
#include "core/pipe/loop.h"
#include "core/pipe/plan.h"
#include "core/pipe/window.h"
#include "core/pipe/writer.h"

#define MAX_WAITERS 8
/* So that a flood of requests cannot keep the loop from its rings. */
#define REQUESTS_PER_TICK 16
#define STORE_POLL	  (20 * NSEC_PER_MSEC)

/* One who is answered later: a snapshot once it is stored, a stop at the end. */
struct waiter {
	struct peer peer;
	char kind;
};

static struct lane lane = { .fd = -1, .peek = lane_peek_nothing };
static struct waiter waiters[MAX_WAITERS];
static unsigned int nr_waiters;

int service_claim(const char *name)
{
	lane.fd = channel_open(name);
	if (lane.fd == -EADDRINUSE)
		return fail(EADDRINUSE,
			    "a recorder named '%s' is already running\n"
			    "end it with 'mote stop', or give this one another name",
			    name);
	if (lane.fd < 0)
		return fail(-lane.fd, "cannot make the control socket: %m\nit needs CONFIG_UNIX");
	return 0;
}

static int open_service(void)
{
	if (lane.fd < 0 && plan.recording)
		lane.fd = channel_open(FOREGROUND_NAME);
	return lane.fd < 0 ? 0 : loop_add_lane(&lane);
}

static void answer(const struct peer *peer, bool done, const char *text)
{
	channel_send(lane.fd, peer, done ? ANSWER_DONE : ANSWER_REFUSED, text);
}

static void serve_later(const struct packet *request)
{
	if (nr_waiters == MAX_WAITERS) {
		answer(&request->from, false, "too many requests are waiting; try again");
		return;
	}
	waiters[nr_waiters++] = (struct waiter){ request->from, request->kind };
	if (request->kind == ASK_STOP)
		loop_stop();
	else
		window_fire(0, "snapshot");
	loop_wake_within(STORE_POLL);
}

static void serve(const struct packet *request)
{
	BUF(text, CHANNEL_TEXT_MAX);

	if (request->sender.uid && request->sender.uid != geteuid()) {
		buf_printf(&text,
			   "only root and user %u, who started it, can control this recorder",
			   geteuid());
		answer(&request->from, false, text.text);
		return;
	}
	if (request->kind == ASK_STOP || request->kind == ASK_SNAPSHOT) {
		serve_later(request);
		return;
	}
	if (request->kind == ASK_MARK)
		emit_note(NOTE_MARK, request->sender.pid, 0, request->text, strlen(request->text));
	else
		status_describe(&text);
	answer(&request->from, true, text.text);
}

static void answer_snapshots(void)
{
	if (!window_is_stored() && !writer.error) {
		loop_wake_within(STORE_POLL);
		return;
	}
	for (unsigned int i = nr_waiters; i--;) {
		if (waiters[i].kind == ASK_SNAPSHOT) {
			answer(&waiters[i].peer, !writer.error,
			       writer.error ?
				       "the output has failed\nthe kernel log has the cause" :
				       "");
			waiters[i] = waiters[--nr_waiters];
		}
	}
}

static void tick(u64 now)
{
	struct packet request;

	if (lane.fd < 0)
		return;
	status_observe(now);
	if (nr_waiters)
		answer_snapshots();
	for (int i = 0; lane.ready && i < REQUESTS_PER_TICK && channel_receive(lane.fd, &request);
	     i++)
		serve(&request);
}

void service_end(bool clean, const char *summary)
{
	while (nr_waiters--)
		answer(&waiters[nr_waiters].peer, clean, summary);
}

const struct source service_source = {
	.open = open_service,
	.tick = tick,
};
