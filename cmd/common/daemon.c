// SPDX-License-Identifier: MIT
#include "cmd/common/daemon.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/channel.h"
#include "cmd/common/pipeline.h"
#include "cmd/common/service.h"
#include "core/lib/message.h"
#include "core/pipe/plan.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/source/ftrace/ftrace.h"

/* Linux 4.4 has it, and the C libraries of its time do not. */
#define LOCK_ON_FAULT 4

/* The linker's. */
extern char __executable_start[], edata[];

struct config daemon_config;
const char *daemon_next_init;

static const struct command *mode = &record_command;
static const char *mode_name, *name = DAEMON_NAME;
static int ready[2];

static const struct option_entry own_keys[] = {
	OPTION(STRING, "", "mode", "MODE", &mode_name, ""),
	OPTION(STRING, "", "name", "NAME", &name, ""),
	OPTION(STRING, "", "init", "PATH", &daemon_next_init, ""),
	OPTION_END,
};

static int choose_mode(const char *word)
{
	if (!strcasecmp(word, "trace"))
		mode = IS_ENABLED(CONFIG_CMD_TRACE) ? &trace_command : NULL;
	else if (!strcasecmp(word, "ftrace"))
		mode = IS_ENABLED(CONFIG_FTRACE) ? &ftrace_command : NULL;
	else if (strcasecmp(word, "record") != 0)
		return misuse("bad value '%s'\ngive record, trace or ftrace", word);
	return mode ? 0 : not_built(word, strcasecmp(word, "trace") ? "FTRACE" : "CMD_TRACE");
}

int daemon_read_config(const char *path)
{
	static const struct option_entry mode_key[] = {
		OPTION(CALL, "", "mode", "MODE", choose_mode, ""),
		OPTION_END,
	};

	return config_read(&daemon_config, path)				   ?:
		       config_apply(&daemon_config, OPTION_TABLES(own_keys), NULL) ?:
		       config_apply(&daemon_config, OPTION_TABLES(mode_key), NULL);
}

int daemon_apply_config(void)
{
	struct target *target = &plan.target;
	int error;

	if (IS_ENABLED(CONFIG_FTRACE))
		ftrace_markers = !geteuid() && !tracefs_find();
	error = config_apply(&daemon_config, mode->options, OPTION_TABLES(own_keys));
	if (error)
		return error;
	if (!sink_settings.path || !strcmp(sink_settings.path, "-"))
		return misuse("%s names no output\nadd a line such as 'output = /data/mote.ring'",
			      daemon_config.path);
	if (strlen(name) > CHANNEL_NAME_MAX)
		return misuse("a name has at most %d bytes", CHANNEL_NAME_MAX);
	if (!target->pids && !target->tids && !target->cpus)
		target->all_cpus = true;
	return 0;
}

/* The program is locked whole. Its tables are locked as they fill, so unused ones cost nothing. */
static void shield(void)
{
	if (mlockall(MCL_CURRENT | MCL_FUTURE | LOCK_ON_FAULT) ||
	    mlock(__executable_start, edata - __executable_start))
		say("cannot lock memory, so swapping may cause losses: %m\nraise 'ulimit -l'");
	if (file_write("-1000", "/proc/self/oom_score_adj"))
		say("the OOM killer may end this recorder: only root can forbid that");
}

static int detach(void)
{
	int log = file_open(O_WRONLY, "/dev/kmsg"), null = file_open(O_RDWR, "/dev/null");

	shield();
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	close(null);
	if (log >= 0)
		messages.fd = log;
	write_all(ready[1], "", 1);
	close(ready[1]);
	return chdir("/") ? -errno : 0;
}

static int serve(int (*prepare)(void))
{
	char *no_words[] = { NULL };

	close(ready[0]);
	setsid();
	pipeline.started = detach;
	return prepare() ?: service_claim(name) ?: mode->run(0, no_words);
}

int daemon_spawn(int (*prepare)(void), int patience)
{
	pid_t pid = pipe2(ready, O_CLOEXEC) ? -1 : fork();
	struct pollfd answer = { ready[0], POLLIN, 0 };
	int status = 0;

	if (pid < 0)
		return fail(errno, "cannot start the recorder: %m");
	if (!pid)
		_exit(command_exit_status(serve(prepare)));
	close(ready[1]);
	if (poll(&answer, 1, patience) <= 0)
		return fail(ETIMEDOUT, "the recorder is slow to start; going on without waiting");
	if (answer.revents & POLLIN)
		return 0;
	waitpid(pid, &status, 0);
	if (!WIFEXITED(status))
		return fail(EINTR, "signal %d ended the recorder", WTERMSIG(status));
	return WEXITSTATUS(status);
}
