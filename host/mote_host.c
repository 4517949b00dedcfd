// SPDX-License-Identifier: MIT
/* mote-host: gathers the subcommands that registered themselves, and runs one. */
#include <glib.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/lib/message.h"
#include "host/registry.h"

DECLARE_REGISTRY(host_commands);

static int by_name(const void *a, const void *b)
{
	const struct command *const *first = a, *const *second = b;

	return strcmp((*first)->name, (*second)->name);
}

/* GLib's only fatal errors are failed allocations. */
static void on_out_of_memory(const char *domain, GLogLevelFlags level, const char *text,
			     void *context)
{
	fail(ENOMEM, "out of memory\npick a part of the recording with --time, --pid or --event");
	exit(1);
}

static void prepare_for_failures(void)
{
	sigset_t broken_pipe;

	/* A closed pipe ends the program quietly, even if the parent ignored or blocked the signal.
	 */
	signal(SIGPIPE, SIG_DFL);
	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	sigprocmask(SIG_UNBLOCK, &broken_pipe, NULL);
	/* The write then fails, and is reported. */
	signal(SIGXFSZ, SIG_IGN);

	g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
			  on_out_of_memory, NULL);
	/* Left to itself, jansson drops the values that it has no memory for. */
	json_set_alloc_funcs(g_malloc, g_free);
}

int main(int argc, char **argv)
{
	g_autoptr(GPtrArray) commands = g_ptr_array_new();
	const struct command *command;
	int status;

	prepare_for_failures();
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
