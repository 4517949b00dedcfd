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

/* The numbers are part of the format. */
enum role {
	ROLE_END,
	ROLE_TIME, /* no field: the place where the sample's time is coded */
	ROLE_NAME, /* an array */
	ROLE_COMM, /* the name of the last pid */

	/* The rest are numbers of at most 8 bytes. */
	ROLE_NUMBER,
	ROLE_COMMON,   /* the common_ fields together, with the pid in the upper half */
	ROLE_SELECTOR, /* says most about the others: a call's number, a function */
	ROLE_PID,
	ROLE_NEXT_PID, /* the task that runs next on this CPU */
	ROLE_RUNTIME,  /* of the task, since it was last accounted for */
	ROLE_GAP,      /* padding, which holds whatever was there */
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

/* A step as it is declared. */
static inline u32 step_number(const struct step *step)
{
	return (u32)step->offset << 16 | step->size << 8 | step->role;
}

/* The reverse, for the @nr-th step of a plan. One that cannot be ends the plan, and gives false. */
static inline bool step_from_number(struct step *step, u32 number, u32 nr)
{
	*step = (struct step){ number >> 16, number >> 8, number };
	if (step->role < NR_ROLES && (step->role < ROLE_NUMBER || step->size <= sizeof(u64)) &&
	    nr < STEPS_MAX)
		return true;
	*step = (struct step){};
	return false;
}

/* Where the string lies whose ROLE_DATA_LOC or ROLE_REL_LOC field is @value. */
static inline u32 step_string_start(const struct step *step, u32 value)
{
	return (u16)value + (step->role == ROLE_REL_LOC ? step->offset + step->size : 0);
}
