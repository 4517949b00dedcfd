/* SPDX-License-Identifier: MIT */
/*
 * Fits a recording's events to perf's rules. A recording tells them apart by the codec's layouts;
 * perf does by ids, which must be listed in the header and lie in the same place in all records.
 */
#pragma once

#include "host/perfdata/envelope_writer.h"

/*
 * Fills in @events, zeroed and indexed like the session's, for those that are described. Returns
 * them in the file's order. Freeing that array frees their ids.
 */
GPtrArray *perf_events_list(const struct session *session, struct perf_file_event *events);

/* The id of its records that come with none. It is far above the kernel's, which count from 1. */
static inline u64 perf_event_own_id(const struct perf_file_event *event)
{
	return BIT(62) + event->layout.event;
}

/* Gives @record the event's layout and an id, and lists that id. */
void perf_event_adopt(struct perf_file_event *event, struct record *record);
/* Lists the ids of the members whose counts are in a sample of @leader. */
void perf_events_learn_group(const GPtrArray *events, struct perf_file_event *leader,
			     const struct sample *sample);
