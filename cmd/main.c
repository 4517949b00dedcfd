// SPDX-License-Identifier: MIT
/* The device program's entry point. */
#include <string.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/pipeline.h"

/* A command that is not built still answers, with the symbol that would bring it. */
#define COMMAND_IF(symbol, word)       \
	(IS_ENABLED(CONFIG_##symbol) ? \
		 &word##_command :     \
		 &(const struct command){ .name = #word, .missing = #symbol })

static const struct command *const commands[] = {
	&record_command,
	COMMAND_IF(CMD_TRACE, trace),
	COMMAND_IF(FTRACE, ftrace),
	COMMAND_IF(CMD_STAT, stat),
	COMMAND_IF(CMD_TOP, top),
	COMMAND_IF(CMD_LIST, list),
	COMMAND_IF(CMD_DOCTOR, doctor),
	COMMAND_IF(CMD_SEND, send),
	COMMAND_IF(DAEMON, start),
	COMMAND_IF(DAEMON, stop),
	COMMAND_IF(DAEMON, status),
	COMMAND_IF(DAEMON, snapshot),
	COMMAND_IF(DAEMON, mark),
	COMMAND_IF(CRASHES, core),
	NULL,
};

/* In a container, an ordinary command can be process 1 too. Other words are for the real init. */
static bool is_init(const char *word)
{
	for (const struct command *const *command = commands; word && *command; command++)
		if (!strcmp(word, (*command)->name))
			return false;
	return getpid() == 1 &&
	       (!word || (strcmp(word, "--help") != 0 && strcmp(word, "--version") != 0));
}

int main(int argc, char **argv)
{
	(void)argc;
	pipeline_init(argv);
	if (IS_ENABLED(CONFIG_BOOT) && is_init(argv[1]))
		return command_exit_status(run_as_init(argv));
	return command_main("mote", commands, argv);
}
