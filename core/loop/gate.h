/* SPDX-License-Identifier: MIT */
/*
 * The gate's rules on which samples are considered: --switch-on, --switch-off and --max-events.
 * Both programs use it, on samples in time order. Side-band records never come here.
 */
#pragma once

#include "core/event/event.h"

struct gate {
	const char *switch_on, *switch_off; /* event names, or NULL */
	bool show_switches;
	u64 max_events; /* or 0 */

	bool closed;
	u64 passed;
};

/* Checks the names against @events, and refuses with a list of them. Resets the state. */
int gate_init(struct gate *gate, const struct event *events, unsigned int nr_events);
bool gate_admit(struct gate *gate, const struct event *event);

/* Without any, gate_admit() passes every sample. */
static HOT_INLINE bool gate_has_rules(const struct gate *gate)
{
	return gate->switch_on || gate->switch_off || gate->max_events;
}

/* Whether --max-events have passed. */
static inline bool gate_exhausted(const struct gate *gate)
{
	return gate->max_events && gate->passed >= gate->max_events;
}
