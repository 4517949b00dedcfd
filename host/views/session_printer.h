/* SPDX-License-Identifier: MIT */
/* The device's printer on the host: its names come from a session, and its lines go to stdout. */
#pragma once

#include "core/text/printer.h"
#include "host/session/session_replay.h"

struct session_printer {
	struct printer printer;
	struct session *session;
	const struct occurrence *current; /* the caller sets it before a sample is printed */
	u32 max_stack;
};

void session_printer_init(struct session_printer *self, struct session *session);
