/* SPDX-License-Identifier: MIT */
/* The ends of processes, as a NOTE_EXITS sums them. */
#pragma once

#include "host/session/session.h"
#include "host/session/units.h"

/* Those of one program, with one status. */
struct exits {
	/* Printable and interned. The name is empty for programs that the device had no room for.
	 */
	const char *comm, *parent;
	const struct arch_abi *kernel; /* which numbers the signals, or NULL */
	u32 pid, ppid;		       /* of the last */
	u32 status;		       /* as wait() gives it */
	u32 in_a_row;		       /* the most ends with only restarts between them */
	u64 count;
	u64 lifetime; /* of all together */
	struct period times;
};

/* Fills @exits, and returns true, if @record is such a note. */
bool exits_read(const struct session *session, const struct record *record, struct exits *exits);

/* "exited with 3", "was killed by SIGTERM" */
struct phrase as_exit_status(const struct exits *exits);
/* Adds the status, how often, after how long, and the parent. */
void exits_describe(const struct exits *exits, GString *text);
