// SPDX-License-Identifier: MIT
#include "cmd/common/stop.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cmd/common/child.h"
#include "cmd/common/recording.h"
#include "cmd/common/target.h"
#include "core/lib/message.h"
#include "drivers/plan.h"

#define TARGET_CHECK NSEC_PER_SEC

/* A handler writes here, which wakes the loop even if it was only just about to sleep. */
static int wake_pipe[2];
static struct waker waker;
static _Atomic bool signalled, stop_asked, snapshot_asked;

static void on_signal(int number)
{
	int error = errno;

	if (number == SIGUSR2) {
		snapshot_asked = true;
	} else if (number != SIGCHLD) {
		if (stop_asked)
			writer_give_up_soon(&recording.writer);
		stop_asked = true;
	}
	signalled = true;
	write_all(wake_pipe[1], "", 1);
	errno = error;
}

static int open_signals(struct loop *loop)
{
	static const u8 caught[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGUSR2 };

	struct sigaction action = { .sa_handler = on_signal };
	struct sigaction ignore = { .sa_handler = SIG_IGN }, before;

	if (pipe2(wake_pipe, O_CLOEXEC | O_NONBLOCK))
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
	waker.fd = wake_pipe[0];
	loop_add_waker(loop, &waker);
	return 0;
}

static void tick(struct loop *loop)
{
	static u64 look_at;
	char bytes[64];

	if ((waker.ready && read(wake_pipe[0], bytes, sizeof(bytes)) > 0) || signalled) {
		signalled = false;
		if (IS_ENABLED(CONFIG_TRIGGERS) && snapshot_asked && plan.recording) {
			snapshot_asked = false;
			tiers_fire(&recording.tiers, "SIGUSR2", "SIGUSR2", 0);
		}
		if (stop_asked || (plan.target.child && child_ended()))
			loop_stop(loop);
	}
	/* Nothing signals the end of a task that is not mote's child. */
	if (plan.target.pids || plan.target.tids)
		loop_wake_within(loop, TARGET_CHECK);
	if (loop->monotonic >= look_at) {
		look_at = loop->monotonic + min(loop_flush_time(loop), TARGET_CHECK) / 4;
		if (target_gone())
			loop_stop(loop);
	}
}

const struct source signals_source = {
	.open = open_signals,
	.tick = tick,
};
