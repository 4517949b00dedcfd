// SPDX-License-Identifier: MIT
#include "tests/unit/support/scratch_folder.h"

#include <glib.h>
#include <unistd.h>

#include "tests/unit/support/blocks.h"

int scratch_enter(void **state)
{
	messages_catch();
	*state = g_dir_make_tmp(NULL, NULL);
	return chdir(*state);
}

int scratch_remove(void **state)
{
	g_autoptr(GDir) files = g_dir_open(".", 0, NULL);
	g_autofree char *folder = *state;
	const char *name;

	while ((name = g_dir_read_name(files)))
		unlink(name);
	return chdir("/") ?: rmdir(folder);
}
