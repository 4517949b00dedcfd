/* SPDX-License-Identifier: MIT */
/* For this folder alone: turns samples into occurrences, which for a leader's are its members'
 * deltas. */
#pragma once

#include "host/session/session_replay.h"

/* Anything but 0 is passed on to the caller of occurrences_of_sample(). */
typedef int occurrence_fn(void *context, struct occurrence *occurrence);

struct counters *counters_new(const struct session *session);
void counters_free(struct counters *counters);
/* Records are missing here, so the next reading of each counter has nothing to be compared to. */
void counters_forget(struct counters *counters);

/* @record has an event, and stands for @thinning samples if that may be thinned. */
int occurrences_of_sample(struct session *session, struct counters *counters,
			  const struct record *record, u64 thinning, occurrence_fn *take,
			  void *context);
