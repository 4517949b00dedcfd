// SPDX-License-Identifier: MIT
/* mote core: what the kernel runs for each crash, with the words of core_pattern.h. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "core/lib/buf.h"
#include "core/lib/scan.h"
#include "drivers/crash/core_file.h"
#include "drivers/crash/core_pattern.h"
#include "drivers/crash/crash_capture.h"
#include "drivers/crash/crash_socket.h"
#include "drivers/kernel/file.h"
#include "os/stderr.h"

#define REPORT_SECONDS 15
#define SUID_DUMP_ROOT "2"

enum {
	WORD_DUMPABLE,
	WORD_LIMIT,
	WORD_PID,
	WORD_FILE
};

/* With no recorder left, nobody else would put the pattern back. */
static void report(u32 tid, bool with_build_ids)
{
	const struct crash_report *crash = crash_capture(tid, with_build_ids);

	messages.fd = file_open(O_WRONLY, "/dev/kmsg");
	if (crash_socket_send(crash))
		return;
	core_pattern_release();
	if (crash)
		say("%s[%u] crashed with signal %u, and no recorder is left to say more",
		    crash->head.process, crash->head.pid, crash->head.signal);
}

/*
 * In a process of its own, so that the old handler gets its core whatever becomes of this. Returns
 * false if that hangs. It may then be past killing, so it is not waited for.
 */
static bool report_apart(u32 tid, bool with_build_ids)
{
	sigset_t ended, before;
	bool has_ended = true;
	pid_t child;

	sigemptyset(&ended);
	sigaddset(&ended, SIGCHLD);
	sigprocmask(SIG_BLOCK, &ended, &before);
	child = fork();
	if (!child) {
		report(tid, with_build_ids);
		_exit(0);
	}
	/* The signal may be that of an earlier try. */
	while (child > 0 && has_ended && !waitpid(child, NULL, WNOHANG))
		has_ended = sigtimedwait(&ended, NULL, &(struct timespec){ REPORT_SECONDS }) > 0;
	if (!has_ended)
		kill(child, SIGKILL);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return has_ended;
}

/* The kernel has split the name at its blanks. */
static int write_file(u32 tid, char **words)
{
	const char *limit_text = words[WORD_LIMIT];
	u64 limit = 0;
	BUF(path, LINE_LIMIT);

	scan_number(&limit_text, 10, &limit);
	path.verbatim = true;
	for (char **word = words + WORD_FILE; *word; word++)
		buf_printf(&path, path.length ? " %s" : "%s", *word);
	if (core_pattern_adds_pid())
		buf_printf(&path, ".%s", words[WORD_PID]);
	return core_file_write(path.text, tid, !strcmp(words[WORD_DUMPABLE], SUID_DUMP_ROOT),
			       limit);
}

static int core(int argc, char **argv)
{
	bool is_pipe = argc > 1 && argv[1][0] == '|';
	u64 tid;

	if ((!is_pipe && argc <= WORD_FILE) || !parse_number(argv[0], &tid))
		return misuse(
			"only the kernel runs this\nto catch crashes, use 'mote record --crashes'");
	if (!report_apart(tid, true))
		report_apart(tid, false);
	argv++;
	if (!is_pipe)
		return write_file(tid, argv);
	/* A blank may follow the bar. */
	if (!*++argv[0])
		argv++;
	return *argv && execv(argv[0], argv);
}

const struct command core_command = {
	.name = "core",
	.usage = "TID PATTERN",
	.summary = "take a core dump from the kernel, for --crashes",
	.runs_command = true,
	.run = core,
};
