/* SPDX-License-Identifier: MIT */
/*
 * The file that -o names. It appears whole or not at all: an older file of that name stays as it is
 * until the new one is complete and on storage. Until then the new one has no name, so nothing is
 * left behind however the program ends. Where a file system has no such files, as NFS and FAT, it
 * is a hidden draft, which only SIGKILL leaves behind. One is open at a time. "-", a pipe or a
 * character device is written directly, and may not be seekable.
 */
#pragma once

#include <stdio.h>

/*
 * Refuses a @path that is a recording, or one of @inputs, which ends with NULL. Returns NULL after
 * a message.
 */
FILE *outfile_open(const char *path, char *const *inputs);
/* The same for a new recording, which may replace an older one. */
FILE *outfile_open_recording(const char *path, char *const *inputs);

/*
 * Puts the file in place, or discards it if @error is negative. Write errors are found and reported
 * here, so writers need not check. Returns @error, or an error of its own.
 */
int outfile_close(FILE *file, int error);
