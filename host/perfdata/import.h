/* SPDX-License-Identifier: MIT */
/*
 * A perf.data file to a mote recording and back. The records go through the device's parser and
 * codec in file order; all else is kept as opaque files (envelope.h). Errors are reported.
 */
#pragma once

#include <stdio.h>

#include "host/session/session.h"

struct import_totals {
	u64 records, samples, lost;
	u64 bytes; /* written */
};

/* @name is for messages. A file that is cut off gives its complete records, and a warning. */
int perfdata_import(FILE *in, const char *name, FILE *out, struct import_totals *totals);

/*
 * Writes the file that @session was imported from: byte for byte, except that compressed
 * records come back plain and an unfinished file comes back finished. @out need not be seekable.
 */
int perfdata_restore(const struct session *session, FILE *out);
