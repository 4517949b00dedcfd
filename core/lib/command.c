// SPDX-License-Identifier: MIT
#include "core/lib/command.h"

#include <string.h>

#include "core/lib/message.h"

#define EXIT_MISUSE 2

/* Makes the parser stop at --help, so that nothing after it is acted on. */
#define EHELP (EMISUSE + 1)

static int ask_for_help(const char *value)
{
	(void)value;
	return -EHELP;
}

static const struct option_entry help_options[] = {
	OPTION(CALL, "h", "help", "", ask_for_help, "show this help"),
	OPTION_END,
};

static void list_commands(const char *program, const struct command *const *commands)
{
	print("usage: %s COMMAND [OPTIONS]\n\n", program);
	for (; *commands; commands++)
		if (!(*commands)->missing)
			print("  %-12s%s\n", (*commands)->name, (*commands)->summary);
	print("\n'%s COMMAND --help' lists a command's options; --version shows the version.\n",
	      program);
}

static int run(const char *program, const struct command *command, char **argv)
{
	const struct option_entry *tables[COMMAND_TABLES_MAX + 2] = { NULL };
	size_t count = 0;
	int argc;

	if (command->missing)
		return not_built(command->name, command->missing);
	for (; command->options && command->options[count] && count < COMMAND_TABLES_MAX; count++)
		tables[count] = command->options[count];
	tables[count] = help_options;

	argc = options_parse(tables, argv, command->runs_command);
	if (argc != -EHELP)
		return argc < 0 ? argc : command->run(argc, argv);
	print("usage: %s %s [OPTIONS] %s\n\n%s\n\n", program, command->name, command->usage,
	      command->summary);
	options_print_help(tables);
	return 0;
}

static int dispatch(const char *program, const struct command *const *commands, char **argv)
{
	const char *name = argv[0];
	struct suggestion suggestion = { .wanted = name };

	if (!name || !strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
		list_commands(program, commands);
		return name ? 0 : -EMISUSE;
	}
	if (!strcmp(name, "--version")) {
		print("%s %s\n", program, MOTE_VERSION);
		return 0;
	}
	for (; *commands; commands++) {
		if (!strcmp((*commands)->name, name))
			return run(program, *commands, argv + 1);
		suggestion_offer(&suggestion, (*commands)->name);
	}
	suggestion_offer(&suggestion, "--help");
	suggestion_offer(&suggestion, "--version");
	return suggestion_refuse(&suggestion, "command", name, "", "--help");
}

int command_exit_status(int result)
{
	if (result == -EMISUSE)
		return EXIT_MISUSE;
	return result < 0 ? 1 : result;
}

int command_main(const char *program, const struct command *const *commands, char **argv)
{
	return command_exit_status(dispatch(program, commands, argv[0] ? argv + 1 : argv));
}
