/* SPDX-License-Identifier: MIT */
/*
 * Plans: how to cut an event's RAW payload into fields, and what part each field plays.
 *
 * The encoder makes a plan from the tracepoint's format and declares it at its first use after a
 * restart, so the decoder needs no format. Field names only pick the roles: a wrong guess costs
 * bits and nothing else.
 */
#pragma once

#include "core/record/record.h"

enum role {
	ROLE_END,
	ROLE_TIME, /* no field: the place where the sample's time is coded */
	ROLE_NAME, /* an array */
	ROLE_COMM, /* the name of the last pid */

	/* The rest are numbers of at most 8 bytes. */
	ROLE_NUMBER,
	ROLE_COMMON, /* the common_ fields together, with the pid in the upper half */
	ROLE_TOPIC,  /* says most about the others: a call's number, a function */
	ROLE_PID,
	ROLE_NEXT_PID, /* the task that runs next on this CPU */
	ROLE_RUNTIME,  /* of the task, since it was last accounted for */
	ROLE_GAP,      /* padding, which the kernel leaves as the payload before had it */
	ROLE_DATA_LOC,
	ROLE_REL_LOC,
	ROLE_ENTRY_DEPTH,
	ROLE_EXIT_DEPTH,
	ROLE_CALLEE,
	ROLE_RETURNER,
	ROLE_CALLTIME,
	ROLE_RETTIME,
	NR_ROLES,
};

struct step {
	u16 offset;
	u8 size;
	u8 role;
};

/* The most steps in a plan, with its end. What they do not reach is coded as a name. */
#define STEPS_MAX 96

/* Fills @steps, so that their fields cover the start of a payload once. @format may be NULL. */
void plan_make(struct step *steps, const struct tracepoint *format);
