/* SPDX-License-Identifier: MIT */
/* Which of a command's files are pieces that one device has sent, and so are read as one. */
#pragma once

#include <glib.h>

/*
 * Gives a NULL-terminated list of paths for each device, in the order of their first files. Any
 * file that is no piece has a list to itself. The paths are those of @argv.
 */
GPtrArray *group_piece_files(int argc, char **argv);
