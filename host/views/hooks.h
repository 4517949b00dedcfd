/* SPDX-License-Identifier: MIT */
/* How other folders add to 'script' and 'report'. Views print to stdout, through stdio. */
#pragma once

#include "host/registry.h"
#include "host/session/session_replay.h"

/* Knows how to show some kind of sample. Every member may be NULL. */
struct script_printer {
	/* Runs before the replay. Returns 0 or a reported error. */
	int (*begin)(struct session *session);
	/* Takes over an occurrence, and prints its lines now or later. Returns false if it is not
	 * its own.
	 */
	bool (*lines)(const struct occurrence *occurrence);
	/* Appends the printable text that follows "EVENT: ". Returns false if it is not its own. */
	bool (*payload)(const struct occurrence *occurrence, GString *line);
	/* Prints what lines() held back: script is about to print a line itself, or to end. */
	void (*flush)(void);
	void (*end)(void);
};

#define SCRIPT_PRINTER(printer) REGISTER(script_printers, printer)

/*
 * A kind of report. The one that is asked for runs; else the one that best suits the first
 * recording. Functions that return an int give 0 or a reported error.
 */
struct report_kind {
	const struct option_entry *options;
	bool has_json; /* its print() heeds report_as_json */
	/* Whether one of its options was given. */
	bool (*asked)(void);
	/* Optional: how well it suits this recording. The profile says 1, and the highest wins. */
	unsigned int (*suits)(const struct session *session);
	/* Takes in each recording in turn. The session is closed afterwards. */
	int (*add)(struct session *session);
	int (*print)(void);
};

extern bool report_as_json;

#define REPORT_KIND(kind) REGISTER(report_kinds, kind)
