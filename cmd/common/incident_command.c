// SPDX-License-Identifier: MIT
#include "cmd/common/incident_command.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"
#include "drivers/plan.h"

#define SHELL "/bin/sh"
/* setenv() allocates, so a shell sets them. As its arguments, the values are never parsed. */
static const char with_variables[] =
	"export MOTE_RING=\"$1\" MOTE_KIND=\"$2\" MOTE_REASON=\"$3\" MOTE_COUNT=\"$4\"; "
	"exec " SHELL " -c \"$0\"";

/* Undoes whatever mote was started with, and the daemon's shield from the OOM killer. */
static void become_ordinary(void)
{
	static const struct sigaction default_action;
	static const int no_priority;
	sigset_t none;

	/* signal() refuses the C library's own, which glibc's posix_spawn() leaves ignored. */
	for (int number = 1; number < NSIG; number++)
		syscall(SYS_rt_sigaction, number, &default_action, NULL, NSIG / 8);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	syscall(SYS_sched_setscheduler, 0, SCHED_OTHER, &no_priority);
	setpriority(PRIO_PROCESS, 0, 0);
	file_write("0", "/proc/self/oom_score_adj");
}

/* Process 1 may have changed its root within its mount namespace. */
static bool enter_system(void)
{
	int root = file_open(O_RDONLY, SYSTEM_ROOT);
	int mounts = file_open(O_RDONLY, "/proc/1/ns/mnt");

	return !setns(mounts, CLONE_NEWNS) && !fchdir(root) && !chroot(".");
}

static void become_command(const char *ring, const struct incident_batch *batch)
{
	BUF(count, sizeof("4294967295"));

	setsid();
	become_ordinary();
	if (IS_ENABLED(CONFIG_BOOT) && plan.is_init) {
		scan_literal(&ring, SYSTEM_ROOT);
		if (!enter_system()) {
			say("cannot enter the system's root: %m");
			return;
		}
	}
	/* The runner's is the kernel log, which a chatty command would flood. */
	dup2(STDOUT_FILENO, STDERR_FILENO);
	buf_printf(&count, "%u", batch->count);
	execv(SHELL, (char *const *)(const char *const[]){
			     SHELL, "-c", with_variables, runner_settings.command, ring,
			     batch->kind, batch->reason, count.text, NULL });
}

pid_t incident_command_start(const char *ring, const struct incident_batch *batch)
{
	pid_t pid = fork();

	if (pid < 0)
		return fail(errno, "cannot start the command of --on-incident: %m");
	if (pid)
		return pid;
	become_command(ring, batch);
	_exit(COMMAND_NOT_FOUND);
}
