/* SPDX-License-Identifier: MIT */
/* Subcommands, for both programs: picks one from argv, parses its options and runs it. */
#pragma once

#include "core/lib/option.h"

#define COMMAND_TABLES_MAX 16

struct command {
	const char *name;
	const char *usage; /* what follows the options, such as "[-- COMMAND]" */
	const char *summary;
	option_tables options;
	bool runs_command; /* the first plain word ends the options */
	/* Gets the words that are no options. Returns an exit status or a reported error. */
	int (*run)(int argc, char **argv);
	const char *missing; /* if not built: the Kconfig symbol, without CONFIG_ */
};

/* The exit status for what a command's run() returned. */
int command_exit_status(int result);

/* Handles --help and --version too. @commands ends with NULL. Returns the exit status. */
int command_main(const char *program, const struct command *const *commands, char **argv);
