// SPDX-License-Identifier: MIT
#include "cmd/common/service.h"

#include <string.h>
#include <unistd.h>

#include "cmd/common/channel_search.h"
#include "cmd/common/recording.h"
#include "cmd/common/status.h"
#include "core/lib/message.h"
#include "core/recorder/snapshot.h"
#include "drivers/plan.h"
#include "drivers/source/sources.h"

#define MAX_WAITERS  8
#define ANSWER_TRIES 3
/* So that a flood of requests cannot keep the loop from its lanes. */
#define REQUESTS_PER_TICK 16

/* One who is answered later: a snapshot once it is stored, a stop at the end. */
struct waiter {
	struct peer peer;
	char kind;
};

static struct waker waker = { .fd = -1 };
static struct snapshot snapshot;
static struct waiter waiters[MAX_WAITERS];
static unsigned int nr_waiters;

/* The plain name is the only one that older clients know. */
static void leave_spare(const char *name)
{
	int fd = channel_open(name);

	if (fd < 0) {
		say("another user has the socket 'mote/%s', so this recorder takes a spare name",
		    name);
		return;
	}
	close(waker.fd);
	waker.fd = fd;
}

/* It binds before it looks, so that of two who start at once, one finds the other. */
int service_claim(const char *name)
{
	int fd = channel_open(name);
	struct channel_search search = { name, .user = NO_USER };

	search.own_fd = waker.fd = fd == -EADDRINUSE ? channel_open_spare(name) : fd;
	if (waker.fd < 0)
		return fail(-waker.fd, "cannot make the control socket: %m\nit needs CONFIG_UNIX");
	if (!channel_search(&search))
		return fail(EADDRINUSE,
			    "a recorder named '%s' is already running\n"
			    "end it with 'mote stop', or give this one another name",
			    name);
	if (fd < 0)
		leave_spare(name);
	return 0;
}

static int open_foreground_channel(void)
{
	int fd = channel_open(FOREGROUND_NAME);
	BUF(name, CHANNEL_NAME_MAX);

	buf_printf(&name, OTHER_FOREGROUND_NAME, getpid());
	if (fd == -EADDRINUSE)
		fd = channel_open(name.text);
	return fd == -EADDRINUSE ? channel_open_spare(name.text) : fd;
}

static int open_service(struct loop *loop)
{
	snapshot.tiers = &recording.tiers;
	if (waker.fd < 0 && plan.recording)
		waker.fd = open_foreground_channel();
	if (waker.fd >= 0)
		loop_add_waker(loop, &waker);
	return 0;
}

/* Who has asked for a snapshot waits for good, so a lack of memory gets more than one try. */
static void answer(const struct peer *peer, bool done, const char *text)
{
	for (int i = 0; i < ANSWER_TRIES; i++)
		if (!channel_send(waker.fd, peer, done ? ANSWER_DONE : ANSWER_REFUSED, text))
			break;
}

static void serve_later(struct loop *loop, const struct packet *request)
{
	if (nr_waiters == MAX_WAITERS) {
		answer(&request->from, false, "too many requests are waiting; try again");
		return;
	}
	waiters[nr_waiters++] = (struct waiter){ request->from, request->kind };
	if (IS_ENABLED(CONFIG_EXITS))
		exits_source_flush(loop);
	if (request->kind == ASK_STOP)
		loop_stop(loop);
	else
		snapshot_take(&snapshot, "snapshot");
}

static void serve(struct loop *loop, const struct packet *request)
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
		serve_later(loop, request);
		return;
	}
	if (request->kind == ASK_MARK)
		loop_deliver_note(
			loop, NOTE_MARK, loop->time, request->sender.pid, 0,
			(struct bytes){ (const u8 *)request->text, strlen(request->text) });
	else
		status_describe(loop, &text);
	answer(&request->from, true, text.text);
}

static void answer_snapshots(void)
{
	bool is_stored = snapshot.state == SNAPSHOT_STORED;

	for (unsigned int i = nr_waiters; i--;) {
		if (waiters[i].kind == ASK_SNAPSHOT) {
			answer(&waiters[i].peer, is_stored,
			       is_stored ?
				       "" :
				       "the output has failed, or has lost data since the last snapshot\n"
				       "the recorder's messages have the cause: a daemon's are in the kernel log");
			waiters[i] = waiters[--nr_waiters];
		}
	}
}

static void tick(struct loop *loop)
{
	struct packet request;

	if (waker.fd < 0)
		return;
	status_observe(loop);
	if (nr_waiters && snapshot_poll(&snapshot))
		answer_snapshots();
	for (int i = 0; waker.ready && i < REQUESTS_PER_TICK && channel_receive(waker.fd, &request);
	     i++)
		serve(loop, &request);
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
