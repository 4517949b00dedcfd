/* SPDX-License-Identifier: MIT */
/*
 * The incidents of a file: the window around each trigger, and the time before each unclean end.
 * Triggers that fire while a window is open belong to its incident. An incident is listed if some
 * of its detail is left, or if it is the first of its kind; the others are only counted.
 */
#pragma once

#include "host/session/session.h"

#define BEFORE_UNCLEAN_END (60 * NSEC_PER_SEC)
#define UNCLEAN_END	   "unclean end"

struct incident {
	unsigned int recording; /* its index in the input */
	u64 time, date;		/* of its first trigger; the date is 0 if it is not known */
	struct period period;
	const char *kind, *reason; /* printable and interned */
	const char *task;	   /* as its first firing has it */
	u64 triggers;
	bool has_detail;
	u32 first_of_kind; /* the number of that incident; they count from 1 */
	/* Of the first of a kind: the later ones, listed or not, and when the last was. */
	u64 repeats, last_time, last_date;
	unsigned int last_recording;
};

struct incidents {
	GArray *listed;		/* of struct incident, oldest first */
	GHashTable *recordings; /* by kind, a GArray of the indexes of those that have it */
	GHashTable *firsts;	/* a kind to the number of its first incident */
};

void incidents_init(struct incidents *incidents);
void incidents_clear(struct incidents *incidents);
/* Give it every recording of the file, oldest first. */
void incidents_add(struct incidents *incidents, const struct session *session);

static inline struct incident *incident_numbered(const struct incidents *incidents, u32 number)
{
	return &g_array_index(incidents->listed, struct incident, number - 1);
}
