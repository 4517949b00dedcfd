// SPDX-License-Identifier: MIT
#include "cmd/common/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/plan.h"

/* How long a command gets to obey SIGTERM, in milliseconds. */
#define GRACE	       2000
#define NAP	       2
#define EXIT_BY_SIGNAL 128

/* The child waits for a byte on the first pipe, and sends exec's errno on the second. */
static int go[2], outcome[2];
static const char *name;
static bool started;
static siginfo_t end;

static void wait_then_exec(char **command, bool quiet_stdout)
{
	char byte;
	int error;

	close(go[1]);
	if (quiet_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (read(go[0], &byte, 1) == 1) {
		execvp(command[0], command);
		error = errno;
		write_all(outcome[1], &error, sizeof(error));
	}
	_exit(1);
}

int child_prepare(char **command, bool quiet_stdout)
{
	pid_t pid = pipe2(go, O_CLOEXEC) || pipe2(outcome, O_CLOEXEC) ? -1 : fork();

	name = command[0];
	if (pid < 0)
		return fail(errno, "cannot start '%s': %m", name);
	if (!pid)
		wait_then_exec(command, quiet_stdout);
	close(go[0]);
	close(outcome[1]);
	plan.target.child = pid;
	return 0;
}

int child_start(void)
{
	int error = -write_all(go[1], "", 1);

	while (!error && read(outcome[0], &error, sizeof(error)) < 0 && errno == EINTR)
		;
	close(outcome[0]);
	started = !error;
	if (error)
		return fail(error, "cannot run '%s': %m\ncheck its name, its mode and PATH", name);
	return 0;
}

bool child_ended(void)
{
	/* It stays a zombie, so that the last reading of the vitals has its totals. */
	return end.si_pid || waitid(P_PID, plan.target.child, &end, WEXITED | WNOHANG | WNOWAIT) ||
	       end.si_pid;
}

int child_finish(void)
{
	int status = 0;

	close(go[1]);
	if (started && child_ended()) {
		/* Ctrl-C reaches the command as well, and is a clean end. */
		if (end.si_code != CLD_EXITED && end.si_pid)
			status = end.si_status == SIGINT ? 0 : EXIT_BY_SIGNAL + end.si_status;
		else
			status = end.si_status;
	}
	if (!child_ended())
		kill(plan.target.child, SIGTERM);
	for (int waited = 0; !child_ended() && waited < GRACE; waited += NAP)
		poll(NULL, 0, NAP);
	waitpid(plan.target.child, NULL, WNOHANG);
	return status;
}
