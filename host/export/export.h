/* SPDX-License-Identifier: MIT */
/*
 * The formats of 'mote-host export'. Each is one file that ends with EXPORT_FORMAT(). The command
 * opens the recordings and the output, and reports write errors, so a format only has to write.
 */
#pragma once

#include <stdio.h>

#include "host/registry.h"
#include "host/session/profile.h"
#include "host/vitals/vitals_files.h"

/* It has one of the four functions. They return 0, or an error that they have reported. */
struct export_format {
	const char *name;   /* for --format */
	const char *suffix; /* an -o that ends in it picks the format without --format */
	bool text;	    /* it may go to a terminal, and does without -o */
	bool seeks;	    /* it cannot go to a pipe */

	/* Writes one recording. */
	int (*write)(struct session *session, FILE *out);

	/* Writes the selected recordings of the command's words, as it reads them. */
	int (*write_recordings)(int argc, char **argv, FILE *out);

	/* Writes the vitals of any number of files, each a struct vitals_file. */
	int (*write_vitals)(const GArray *files, FILE *out);

	/* Writes the summed stacks of any number of recordings, kept apart by these PROFILE_ keys.
	 */
	int (*write_profile)(const struct profile *profile, FILE *out);
	unsigned int keys;
};

#define EXPORT_FORMAT(format) REGISTER(export_formats, format)
