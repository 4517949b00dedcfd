// SPDX-License-Identifier: MIT
#include "cmd/common/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/pipe/plan.h"

/* How long a command gets to obey SIGTERM, in milliseconds. */
#define GRACE	       2000
#define NAP	       2
#define EXIT_BY_SIGNAL 128

/* The child waits for a byte on the first pipe, and sends exec's errno on the second. */
static int go[2], outcome[2];
static const char *name;
static bool started, ended;
static int status;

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
	if (!ended)
		ended = waitpid(plan.target.child, &status, WNOHANG) != 0;
	return ended;
}

int child_finish(void)
{
	close(go[1]);
	if (started && child_ended()) {
		/* Ctrl-C reaches the command as well, and is a clean end. */
		if (WIFSIGNALED(status))
			return WTERMSIG(status) == SIGINT ? 0 : EXIT_BY_SIGNAL + WTERMSIG(status);
		return WEXITSTATUS(status);
	}
	if (!child_ended())
		kill(plan.target.child, SIGTERM);
	for (int waited = 0; !child_ended() && waited < GRACE; waited += NAP)
		poll(NULL, 0, NAP);
	return 0;
}
