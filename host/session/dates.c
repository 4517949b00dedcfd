// SPDX-License-Identifier: MIT
/*
 * Dates for a recording's times. A device often boots in 1970 and learns the date later, so what
 * the clock was last set to counts for all that came before. Time spent in suspend does not.
 */
#include <stdlib.h>

#include "host/session/first_pass.h"
#include "host/symbols/function_table.h"

#define REFERENCES_MAX MIB
/* The note of a setting may have been lost, but no drift is as large as this. */
#define DRIFT_MAX NSEC_PER_SEC
/* 2001-01-01. Clocks without a battery start in 1970, 1980 or 2000. */
#define EARLIEST_DATE (978307200 * NSEC_PER_SEC)

enum {
	NOTE_CLOCK_SET = 1,
	NOTE_CLOCK_RESUMED
};

struct reference {
	u64 time;
	u64 offset; /* the date less the time */
	u64 step;   /* by how much the clock was set since the reference before, modulo 2^64 */
};

GArray *clocks_new(void)
{
	return g_array_new(false, false, sizeof(struct reference));
}

bool clocks_add(GArray *clocks, u64 time, const struct note *note)
{
	struct reference reference = { time, note->a - time, 0 };
	bool was_set = note->b == NOTE_CLOCK_SET;

	if (clocks->len && note->b != NOTE_CLOCK_RESUMED) {
		u64 step = reference.offset -
			   g_array_index(clocks, struct reference, clocks->len - 1).offset;

		was_set |= step + DRIFT_MAX > 2 * DRIFT_MAX;
		reference.step = was_set ? step : 0;
	}
	if (clocks->len < REFERENCES_MAX)
		g_array_append_val(clocks, reference);
	return was_set;
}

void clocks_finish(GArray *clocks)
{
	u64 later_steps = 0;

	for (unsigned int i = clocks->len; i--;) {
		struct reference *reference = &g_array_index(clocks, struct reference, i);

		reference->offset += later_steps;
		later_steps += reference->step;
	}
	g_array_sort(clocks, by_start);
}

u64 session_wall_time(const struct session *session, u64 time)
{
	const GArray *clocks = session->first_pass->clocks;
	const struct reference *reference = last_at_or_below(clocks, time);

	if (!clocks->len)
		return 0;
	return time + (reference ?: &g_array_index(clocks, struct reference, 0))->offset;
}

u64 session_time_of_date(const struct session *session, u64 date)
{
	const GArray *clocks = session->first_pass->clocks;

	for (unsigned int i = 0; i < clocks->len; i++) {
		const struct reference *reference = &g_array_index(clocks, struct reference, i);
		u64 own = reference->time + reference->offset;
		u64 room = (i + 1 < clocks->len ? reference[1].time : NEVER) - reference->time;

		if (date < own)
			return reference->time - (i ? 0 : min(own - date, reference->time));
		if (date - own < room)
			return reference->time + (date - own);
	}
	return NEVER;
}

bool session_is_dated(const struct session *session)
{
	return session_wall_time(session, session->extent.last) >= EARLIEST_DATE;
}

void clocks_redate(struct session *session, u64 time, u64 date)
{
	GArray *clocks = session->first_pass->clocks;
	u64 step = date - session_wall_time(session, time);

	for (unsigned int i = 0; i < clocks->len; i++)
		g_array_index(clocks, struct reference, i).offset += step;
}
