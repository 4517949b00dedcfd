// SPDX-License-Identifier: MIT
#include "host/summary/program_ends.h"

#include "host/symbols/intern.h"

static int by_program(const void *first, const void *second)
{
	const struct exits *a = &((const struct logged_exits *)first)->exits,
			   *b = &((const struct logged_exits *)second)->exits;

	return strcmp(a->comm, b->comm) ?: compare(a->status, b->status);
}

static void add(struct logged_exits *sum, const struct logged_exits *more)
{
	/* A parent that has ended by the time of the note has no name in it. */
	if (more->exits.in_a_row >= sum->exits.in_a_row &&
	    (*more->exits.parent || more->exits.ppid != sum->exits.ppid)) {
		sum->exits.ppid = more->exits.ppid;
		sum->exits.parent = more->exits.parent;
	}
	sum->exits.in_a_row = max(sum->exits.in_a_row, more->exits.in_a_row);
	sum->exits.count += min(more->exits.count, UINT64_MAX - sum->exits.count);
	sum->exits.lifetime += more->exits.lifetime;
	if (moment_compare(more->first, sum->first) < 0)
		sum->first = more->first;
	if (moment_compare(more->last, sum->last) > 0)
		sum->last = more->last;
}

GArray *program_ends(const struct evidence *evidence, exits_filter_fn *wants, void *context)
{
	GArray *sums = g_array_new(false, false, sizeof(struct logged_exits));
	u32 count = 0;

	for (u32 i = 0; i < evidence->exits->len; i++)
		if (wants(&g_array_index(evidence->exits, struct logged_exits, i), context))
			g_array_append_val(sums,
					   g_array_index(evidence->exits, struct logged_exits, i));
	g_array_sort(sums, by_program);
	for (u32 i = 0; i < sums->len; i++) {
		struct logged_exits *all = (void *)sums->data;

		if (count && !by_program(&all[count - 1], &all[i]))
			add(&all[count - 1], &all[i]);
		else
			all[count++] = all[i];
	}
	return g_array_set_size(sums, count);
}
