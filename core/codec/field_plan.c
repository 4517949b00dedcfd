// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/codec/field_plan.h"
#include "core/tracepoint/tracepoint.h"

#define COMMON_SIZE  8
#define ELEMENTS_MAX 8

struct planner {
	struct step *steps;
	u32 nr;
	u32 end; /* of the fields so far */
	bool is_graph, is_exit, has_selector;
};

/* Adds steps of at most @unit bytes, up to offset @end. */
static void cover(struct planner *planner, enum role role, u32 unit, u32 end)
{
	/* The time and the end need a step each, and a plan has fewer than STEPS_MAX. */
	while (planner->end < min(end, RECORD_MAX) && planner->nr + 2 < STEPS_MAX - 1) {
		u32 size = min(unit, end - planner->end);

		planner->steps[planner->nr++] = (struct step){ planner->end, size, role };
		planner->end += size;
	}
}

static bool ends_in(const char *name, const char *end)
{
	size_t length = strlen(name), wanted = strlen(end);

	return length >= wanted && !strcmp(name + length - wanted, end);
}

static enum role graph_role(const struct planner *planner, const char *name)
{
	if (!strcmp(name, "depth"))
		return planner->is_exit ? ROLE_EXIT_DEPTH : ROLE_ENTRY_DEPTH;
	if (!strcmp(name, "func"))
		return planner->is_exit ? ROLE_RETURNER : ROLE_CALLEE;
	if (!strcmp(name, "calltime"))
		return ROLE_CALLTIME;
	return strcmp(name, "rettime") ? ROLE_NUMBER : ROLE_RETTIME;
}

static enum role number_role(struct planner *planner, const struct tracepoint_field *field)
{
	const char *name = field->name;
	bool is_first = !planner->has_selector;

	planner->has_selector = true;
	if (IS_ENABLED(CONFIG_FTRACE) && planner->is_graph)
		return graph_role(planner, name);
	if (ends_in(name, "pid") && field->size <= sizeof(u32))
		return strcmp(name, "next_pid") ? ROLE_PID : ROLE_NEXT_PID;
	if (!strcmp(name, "runtime"))
		return ROLE_RUNTIME;
	return is_first ? ROLE_SELECTOR : ROLE_NUMBER;
}

/* A short array, such as a call's arguments. A stack trace recurs whole, as a name does. */
static bool holds_numbers(const struct tracepoint_field *array)
{
	return array->element_size >= sizeof(u32) &&
	       array->size <= ELEMENTS_MAX * array->element_size && !ends_in(array->name, "caller");
}

static void add_field(struct planner *planner, const struct tracepoint_field *field)
{
	u32 end = field->offset + field->size;
	enum role role;
	u32 unit = sizeof(u64);

	if (field->kind == TRACEPOINT_NUMBER) {
		role = number_role(planner, field);
	} else if (field->kind != TRACEPOINT_ARRAY) {
		role = field->kind == TRACEPOINT_REL_LOC ? ROLE_REL_LOC : ROLE_DATA_LOC;
	} else if (holds_numbers(field)) {
		role = ROLE_NUMBER;
		unit = min(field->element_size, unit);
	} else {
		role = ends_in(field->name, "comm") ? ROLE_COMM : ROLE_NAME;
		unit = UINT8_MAX / unit * unit;
	}

	cover(planner, ROLE_GAP, sizeof(u32), field->offset);
	cover(planner, role, unit, end);
}

/*
 * What predicts comes before what it predicts, and all guesses before the time, so that they make
 * one streak. Steps of one rank keep their order.
 */
static int rank_of(const struct step *step)
{
	static const s8 lead[NR_ROLES] = {
		[ROLE_COMMON] = 3,   [ROLE_ENTRY_DEPTH] = 2, [ROLE_EXIT_DEPTH] = 2,
		[ROLE_SELECTOR] = 1, [ROLE_CALLEE] = 1,	     [ROLE_RETURNER] = 1,
		[ROLE_TIME] = -1,    [ROLE_RETTIME] = -2,    [ROLE_CALLTIME] = -2,
		[ROLE_RUNTIME] = -2,
	};

	return lead[step->role];
}

static bool goes_before(const struct step *step, const struct step *other)
{
	if (step->role == ROLE_PID || step->role == ROLE_NEXT_PID)
		return other->role == ROLE_COMM && other->offset + other->size == step->offset;
	return rank_of(step) > rank_of(other);
}

void plan_make(struct step *steps, const struct tracepoint *format)
{
	struct planner planner = { steps };

	if (format) {
		planner.is_graph = tracepoint_field(format, "depth") &&
				   tracepoint_field(format, "func");
		planner.is_exit = tracepoint_field(format, "overrun");
		cover(&planner, ROLE_COMMON, COMMON_SIZE, COMMON_SIZE);
		for (u32 i = 0; i < format->nr_fields; i++)
			if (format->fields[i].offset >= COMMON_SIZE)
				add_field(&planner, &format->fields[i]);
	}
	steps[planner.nr++] = (struct step){ .role = ROLE_TIME };
	steps[planner.nr] = (struct step){ .role = ROLE_END };

	for (u32 i = 1; i < planner.nr; i++) {
		struct step step = steps[i];
		u32 at = i;

		for (; at && goes_before(&step, &steps[at - 1]); at--)
			steps[at] = steps[at - 1];
		steps[at] = step;
	}
}
