// SPDX-License-Identifier: MIT
#include "cmd/common/daemon.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/channel.h"
#include "cmd/common/late_mount.h"
#include "cmd/common/pipeline.h"
#include "cmd/common/recording.h"
#include "cmd/common/service.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/mlock.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/ftrace.h"
#include "os/stderr.h"

struct config daemon_config;
const char *daemon_next_init;

static const struct command *mode = &record_command;
static const char *mode_name, *override, *name = DAEMON_NAME;
static int ready[2];

static const struct option_entry own_keys[] = {
	OPTION(STRING, "", "mode", "MODE", &mode_name, ""),
	OPTION(STRING, "", "name", "NAME", &name, ""),
	OPTION(STRING, "", "init", "PATH", &daemon_next_init, ""),
	OPTION(STRING, "", "override", "FILE", &override, ""),
	OPTION_IF(BOOT, CALL, "", "wait-for-mount", "FOLDER", late_mount_set, ""),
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

/* The second file often starts as a copy of the first, so its own override is not followed. */
static int read_file_or_override(const char *path)
{
	static const struct option_entry override_key[] = {
		OPTION(STRING, "", "override", "FILE", &override, ""),
		OPTION_END,
	};
	static char other[PATH_LIMIT];
	struct buf copy = buf_init(other, sizeof(other));
	int error = config_read(&daemon_config, path) ?:
			    config_apply(&daemon_config, OPTION_TABLES(override_key), NULL);

	if (error || !override || (access(override, F_OK) && errno == ENOENT))
		return error;
	buf_puts(&copy, override);
	return config_read(&daemon_config, other);
}

int daemon_read_config(const char *path)
{
	static const struct option_entry mode_key[] = {
		OPTION(CALL, "", "mode", "MODE", choose_mode, ""),
		OPTION_END,
	};

	return read_file_or_override(path)					   ?:
		       config_apply(&daemon_config, OPTION_TABLES(own_keys), NULL) ?:
		       config_apply(&daemon_config, OPTION_TABLES(mode_key), NULL);
}

static bool has_key(const char *key)
{
	for (unsigned int i = 0; i < daemon_config.nr_settings; i++)
		if (!strcmp(daemon_config.settings[i].key, key))
			return true;
	return false;
}

int daemon_check_config(void)
{
	struct target *target = &plan.target;
	int error;

	plan.is_daemon = true;
	plan.spans = IS_ENABLED(CONFIG_SPANS);
	error = config_apply(&daemon_config, mode->options, OPTION_TABLES(own_keys));
	if (error)
		return error;
	if (!sink_settings.path || !strcmp(sink_settings.path, "-"))
		return misuse("%s names no output\nadd a line such as 'output = /data/mote.ring'",
			      daemon_config.path);
	if (strlen(name) > CHANNEL_NAME_MAX)
		return misuse("a name has at most %d bytes", CHANNEL_NAME_MAX);
	sink_settings.must_last = true;
	if (!target->pids && !target->tids && !target->cpus)
		target->all_cpus = true;
	return IS_ENABLED(CONFIG_BOOT) ? late_mount_check(sink_settings.path) : 0;
}

int daemon_apply_config(void)
{
	/* Looking for tracefs may mount it. */
	if (IS_ENABLED(CONFIG_FTRACE) && !has_key("markers"))
		ftrace_markers = !geteuid() && !tracefs_find();
	return daemon_check_config();
}

static void shield(void)
{
	if (mlock_program())
		say("cannot lock memory, so swapping may cause losses: %m\nraise 'ulimit -l'");
	if (file_write("-1000", "/proc/self/oom_score_adj"))
		say("the OOM killer may end this recorder: forbidding that takes CAP_SYS_RESOURCE");
}

static int leave_folder(void)
{
	return chdir("/") ? fail(errno, "cannot leave the current folder: %m") : 0;
}

/* Whoever reads the output of 'mote start' would wait for as long as the daemon kept it. */
static int detach(void)
{
	int log = file_open(O_WRONLY, "/dev/kmsg"), null = file_open(O_RDWR, "/dev/null");
	int error = null < 0 && null != -ENOENT ? null : write_all(ready[1], "", 1);

	if (!error && log >= 0)
		messages.fd = log;
	for (int fd = STDIN_FILENO; !error && null >= 0 && fd <= STDERR_FILENO; fd++)
		error = dup2(null, fd) < 0 ? -errno : 0;
	close(null);
	close(ready[1]);
	return error ? fail(-error, "cannot go into the background: %m") : leave_folder();
}

static int serve(int (*prepare)(void), int (*started)(void))
{
	char *no_words[] = { NULL };

	pipeline.opened = shield;
	pipeline.started = started;
	return prepare() ?: service_claim(name) ?: mode->run(0, no_words);
}

int daemon_run(void)
{
	return serve(daemon_apply_config, leave_folder);
}

int daemon_spawn(int (*prepare)(void), int timeout)
{
	pid_t pid = pipe2(ready, O_CLOEXEC) ? -1 : fork();
	struct pollfd answer = { ready[0], POLLIN, 0 };
	int status = 0;

	if (pid < 0)
		return fail(errno, "cannot start the recorder: %m");
	if (!pid) {
		close(ready[0]);
		setsid();
		_exit(command_exit_status(serve(prepare, detach)));
	}
	close(ready[1]);
	if (poll(&answer, 1, timeout) <= 0)
		return fail(ETIMEDOUT, "the recorder is slow to start; going on without waiting");
	if (answer.revents & POLLIN)
		return 0;
	waitpid(pid, &status, 0);
	if (!WIFEXITED(status))
		return fail(EINTR, "signal %d ended the recorder", WTERMSIG(status));
	return WEXITSTATUS(status);
}
