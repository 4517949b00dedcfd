// SPDX-License-Identifier: MIT
#include "cmd/common/signals.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cmd/common/child.h"
#include "cmd/common/target.h"
#include "core/lib/message.h"
#include "core/pipe/loop.h"
#include "core/pipe/plan.h"
#include "core/pipe/window.h"
#include "core/pipe/writer.h"

/* A handler writes here, which wakes the loop even if it was only just about to sleep. */
static int bell[2];
static struct lane lane = { .peek = lane_peek_nothing };
static _Atomic bool signalled, stop_asked, snapshot_asked;

static void on_signal(int number)
{
	int error = errno;

	if (number == SIGUSR2) {
		snapshot_asked = true;
	} else if (number != SIGCHLD) {
		if (stop_asked)
			writer_hurry();
		stop_asked = true;
	}
	signalled = true;
	write_all(bell[1], "", 1);
	errno = error;
}

static int open_signals(void)
{
	static const u8 caught[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGUSR2 };

	struct sigaction action = { .sa_handler = on_signal };
	struct sigaction ignore = { .sa_handler = SIG_IGN }, before;

	if (pipe2(bell, O_CLOEXEC | O_NONBLOCK))
		return fail(errno, "cannot make a pipe: %m");
	for (size_t i = 0; i < sizeof(caught); i++) {
		/* A stop must get through to an open() that waits for a FIFO's reader. */
		action.sa_flags = caught[i] == SIGCHLD || caught[i] == SIGUSR2 ? SA_RESTART : 0;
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
	static u64 look_at;
	char rings[64];

	if ((lane.ready && read(bell[0], rings, sizeof(rings)) > 0) || signalled) {
		signalled = false;
		if (IS_ENABLED(CONFIG_TRIGGERS) && snapshot_asked && plan.recording) {
			snapshot_asked = false;
			window_fire(0, "SIGUSR2");
		}
		if (stop_asked || (plan.target.child && child_ended()))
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
