// SPDX-License-Identifier: MIT
#include "cmd/common/incident_runner.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/common/incident_command.h"
#include "core/block/crc32c.h"
#include "core/lib/buf.h"
#include "drivers/kernel/abstract_socket.h"
#include "drivers/sink/ring/ring_watch.h"
#include "os/clock.h"
#include "os/stderr.h"

#define RECORDER_FD 3
/* Closing a million descriptors would take seconds. */
#define DESCRIPTORS_MAX 65536
#define LOOK_EVERY	(100 * NSEC_PER_MSEC)
/* Each failure in a row doubles the interval, this many times at most. */
#define DOUBLINGS_MAX	    6
#define WAITING_RUNNERS_MAX 128

struct runner_settings runner_settings = { .interval = 60 * NSEC_PER_SEC,
					   .timeout = 3600 * NSEC_PER_SEC };

static struct incident_batch owed;
static bool recorder_is_gone;

/* It keeps only the pipe and a place for its messages. */
static void detach(int fd, bool is_daemon)
{
	struct rlimit files = { DESCRIPTORS_MAX };

	prlimit(0, RLIMIT_NOFILE, NULL, &files);
	setsid();
	prctl(PR_SET_NAME, "mote-incident");
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	dup2(fd, RECORDER_FD);
	fcntl(RECORDER_FD, F_SETFD, FD_CLOEXEC);
	dup2(open("/dev/null", O_RDWR), STDIN_FILENO);
	dup2(STDIN_FILENO, STDOUT_FILENO);
	if (is_daemon && dup2(open("/dev/kmsg", O_WRONLY), STDERR_FILENO) < 0)
		dup2(STDIN_FILENO, STDERR_FILENO);
	for (fd = RECORDER_FD + 1; (rlim_t)fd < min(files.rlim_cur, DESCRIPTORS_MAX); fd++)
		close(fd);
	messages.fd = STDERR_FILENO;
	if (is_daemon && !chdir("/"))
		file_write("-1000", "/proc/self/oom_score_adj");
}

static void owe(const struct incident_batch *batch)
{
	if (owed.count)
		owed.count += batch->count;
	else
		owed = *batch;
}

/* Returns after @time, or when the recorder has had something to say. */
static void listen_for(u64 time)
{
	struct pollfd recorder = { recorder_is_gone ? -1 : RECORDER_FD, POLLIN };
	struct incident_batch batch;
	ssize_t size;

	if (poll(&recorder, 1, (int)min(time / NSEC_PER_MSEC + 1, INT32_MAX)) <= 0)
		return;
	while ((size = read(RECORDER_FD, &batch, sizeof(batch))) == sizeof(batch))
		owe(&batch);
	recorder_is_gone = !size;
	/* Whoever reads the recorder's standard error must not have to wait for the command. */
	if (recorder_is_gone)
		dup2(STDIN_FILENO, STDERR_FILENO);
}

static u64 now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

/* Nobody accepts the connection, so it ends when the other runner closes its socket. */
static int await_runner(void *unused, const char *path)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	bool is_runner = fd >= 0 && !abstract_connect(fd, path) && trusted_peer(fd) >= 0;

	while (is_runner && poll(&(struct pollfd){ fd, POLLIN }, 1, 0) <= 0)
		listen_for(LOOK_EVERY);
	close(fd);
	return is_runner;
}

/* The runner of an earlier recorder may still be at work. A socket that listens is the lock. */
static int take_turn(const char *ring)
{
	BUF(path, sizeof("mote/on-incident/ffffffff"));
	bool is_taken = false;

	buf_printf(&path, "mote/on-incident/%x", crc32c(ring, strlen(ring)));
	for (;;) {
		int fd;

		while (abstract_each(await_runner, NULL, path.text, SPARE_SEPARATOR) > 0)
			is_taken = false;
		fd = abstract_listen(SOCK_STREAM, path.text, WAITING_RUNNERS_MAX, is_taken);
		if (fd != -EADDRINUSE)
			return fd;
		/* By a stranger, or by a runner that was quicker and is about to listen. */
		is_taken = true;
		listen_for(LOOK_EVERY);
	}
}

/* Returns whether it succeeded. */
static bool await_command(pid_t pid)
{
	u64 deadline = now() + runner_settings.timeout;
	int status = 0;

	while (!waitpid(pid, &status, WNOHANG)) {
		if (now() >= deadline) {
			say("the command of --on-incident has taken too long\n"
			    "raise --on-incident-timeout, if it was still at work");
			kill(-pid, SIGKILL);
			deadline = NEVER;
		}
		listen_for(LOOK_EVERY);
	}
	if (WIFSIGNALED(status))
		say("signal %d ended the command of --on-incident", WTERMSIG(status));
	else if (status)
		say("the command of --on-incident failed with status %d%s", WEXITSTATUS(status),
		    WEXITSTATUS(status) == COMMAND_NOT_FOUND ? ": a program was not found" : "");
	return !status;
}

/* What a failed run was to cover is owed again, ahead of what has come since. */
static bool run_once(const char *ring, bool *is_last)
{
	int turn = take_turn(ring);
	struct incident_batch batch = owed;
	pid_t pid = incident_command_start(ring, &batch);
	bool has_worked;

	*is_last = recorder_is_gone;
	owed.count = 0;
	has_worked = pid > 0 && await_command(pid);
	if (turn >= 0)
		close(turn);
	if (!has_worked) {
		batch.count += owed.count;
		owed = batch;
	}
	return has_worked;
}

void runner_serve(int fd, const char *ring, bool is_daemon)
{
	static struct ring_watch absolute;
	unsigned int failures = 0;
	bool is_last = false;
	u64 due = 0;

	ring_watch_start(&absolute, ring);
	if (absolute.path[0] && strcmp(ring, "-") != 0)
		ring = absolute.path;
	detach(fd, is_daemon);
	while (!is_last && (owed.count || !recorder_is_gone)) {
		u64 time = now();

		if (!recorder_is_gone && (!owed.count || time < due)) {
			listen_for(owed.count ? due - time : NEVER);
			continue;
		}
		failures = run_once(ring, &is_last) ? 0 : failures + 1;
		due = now() + (runner_settings.interval << min(failures, DOUBLINGS_MAX));
	}
	_exit(0);
}
