// SPDX-License-Identifier: MIT
/* mote-host: gathers the subcommands that registered themselves, and runs one. */
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "core/lib/message.h"
#include "host/registry.h"

DECLARE_REGISTRY(host_commands);

static int by_name(const void *a, const void *b)
{
	const struct command *const *first = a, *const *second = b;

	return strcmp((*first)->name, (*second)->name);
}

int main(int argc, char **argv)
{
	g_autoptr(GPtrArray) commands = g_ptr_array_new();
	const struct command *command;
	int status;

	/* A closed pipe ends the program quietly, even if the parent ignored the signal. */
	signal(SIGPIPE, SIG_DFL);

	for_each_registered(host_commands, command)
		g_ptr_array_add(commands, (void *)command);
	g_ptr_array_sort(commands, by_name);
	g_ptr_array_add(commands, NULL);

	status = command_main("mote-host", (const struct command *const *)commands->pdata, argv);
	if (fflush(stdout) || ferror(stdout)) {
		fail(errno, "cannot write to standard output: %m");
		return 1;
	}
	return status;
}
