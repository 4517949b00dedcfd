/* SPDX-License-Identifier: MIT */
#include "cmd/common/signals.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cmd/common/child.h"
#include "cmd/common/target.h"
#include "core/lib/message.h"
#include "core/pipe/loop.h"
#include "core/pipe/plan.h"
#include "core/pipe/writer.h"

/* A handler writes here, which wakes the loop even if it was only just about to sleep. */
static int bell[2];
static _Atomic unsigned int rings_made, stops;

static void on_signal(int number)
{
	int error = errno;

	if (number != SIGCHLD && stops++)
		writer_hurry();
	rings_made++;
	write_all(bell[1], "", 1);
	errno = error;
}

static u64 peek_nothing(struct lane *lane)
{
	(void)lane;
	return NEVER;
}

static int open_signals(void)
{
	static const u8 caught[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD };
	static struct lane lane = { .peek = peek_nothing };
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
	struct sigaction ignore = { .sa_handler = SIG_IGN }, before;

	if (pipe2(bell, O_CLOEXEC | O_NONBLOCK))
		return fail(errno, "cannot make a pipe: %m");
	for (size_t i = 0; i < sizeof(caught); i++) {
		sigaction(caught[i], &action, &before);
		if (caught[i] == SIGHUP && before.sa_handler == SIG_IGN) /* nohup */
			sigaction(SIGHUP, &ignore, NULL);
	}
	/* A write then fails with a reason. The command was forked earlier, and keeps its own. */
	sigaction(SIGPIPE, &ignore, NULL);
	sigaction(SIGXFSZ, &ignore, NULL);
	lane.fd = bell[0];
	return loop_add_lane(&lane);
}

static void tick(u64 now)
{
	static unsigned int rings_heard;
	static u64 look_at;
	char rings[64];

	if (rings_heard != rings_made) {
		ssize_t count = read(bell[0], rings, sizeof(rings));

		rings_heard += max(count, 0);
		if (stops || (plan.target.child && child_ended()))
			loop_stop();
	}
	/* Nothing signals the end of a task that is not mote's child. */
	if (now >= look_at) {
		look_at = now + plan.flush_time / 4;
		if (target_gone())
			loop_stop();
	}
}

const struct source signals_source = {
	.open = open_signals,
	.tick = tick,
};
