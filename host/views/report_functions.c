// SPDX-License-Identifier: MIT
/* 'report' for the function tracers: calls and time by kernel function. */
#include <stdio.h>
#include <string.h>

#include "core/text/graph_printer.h"
#include "core/lib/message.h"
#include "host/symbols/intern.h"
#include "host/views/hooks.h"
#include "host/views/report_text.h"

/* The kernel follows a task for 50 levels. Calls below this count, with all their time as self. */
#define DEPTH_MAX 128

struct function {
	const char *name;
	u64 calls, total, self, longest;
};

/* The calls that a task is in, by depth. */
struct call_stack {
	u64 losses; /* the walk's, when this was last used */
	struct {
		u64 function; /* 0 if its entry was not seen */
		u64 in_callees;
	} calls[DEPTH_MAX];
};

struct walk {
	struct ftrace_reader reader;
	GHashTable *stacks;
	u64 losses;
};

static bool wanted, timed, without_sleep;
static GHashTable *functions; /* by name */

static struct function *function_at(struct session *session, u64 address)
{
	const char *name = session_kernel_function(session, address);
	struct function *function = g_hash_table_lookup(functions, name);

	if (!function) {
		function = g_new0(struct function, 1);
		function->name = name;
		g_hash_table_insert(functions, (char *)name, function);
	}
	return function;
}

static struct call_stack *stack_of(struct walk *walk, const struct occurrence *occurrence)
{
	/* Each CPU has an idle task 0 of its own. */
	void *key = GUINT_TO_POINTER(occurrence->sample->tid ?: ~occurrence->cpu);
	struct call_stack *stack = g_hash_table_lookup(walk->stacks, key);

	if (!stack) {
		keep_account(sizeof(*stack));
		stack = g_new0(struct call_stack, 1);
		g_hash_table_insert(walk->stacks, key, stack);
	}
	if (stack->losses != walk->losses)
		*stack = (struct call_stack){ .losses = walk->losses };
	return stack;
}

static void count_exit(struct call_stack *stack, const struct occurrence *occurrence,
		       const struct ftrace_entry *exit)
{
	u64 in_callees = 0;
	bool recursive = false;
	struct function *function;

	if (exit->depth < DEPTH_MAX) {
		in_callees = min(stack->calls[exit->depth].in_callees, exit->duration);
		stack->calls[exit->depth].in_callees = stack->calls[exit->depth].function = 0;
		if (exit->depth)
			stack->calls[exit->depth - 1].in_callees += exit->duration;
		for (u32 depth = 0; depth < exit->depth; depth++)
			recursive |= stack->calls[depth].function == exit->function;
	}
	if (!occurrence->wanted)
		return;
	function = function_at(occurrence->session, exit->function);
	function->calls++;
	function->total += recursive ? 0 : exit->duration;
	function->self += exit->duration - in_callees;
	function->longest = max(function->longest, exit->duration);
	timed = true;
}

static int take_occurrence(void *context, const struct occurrence *occurrence)
{
	struct walk *walk = context;
	struct ftrace_entry entry;

	if (!ftrace_read(&walk->reader, occurrence->event, occurrence->sample, &entry))
		return 0;
	if (entry.kind == FTRACE_CALL && occurrence->wanted) {
		function_at(occurrence->session, entry.function)->calls++;
	} else if (entry.kind == FTRACE_EXIT) {
		count_exit(stack_of(walk, occurrence), occurrence, &entry);
	} else if (entry.kind == FTRACE_ENTRY && entry.depth < DEPTH_MAX) {
		struct call_stack *stack = stack_of(walk, occurrence);

		stack->calls[entry.depth].function = entry.function;
		stack->calls[entry.depth].in_callees = 0;
	}
	return 0;
}

static int take_record(void *context, const struct record *record)
{
	struct walk *walk = context;

	walk->losses += record->type == NOTE_LOSS && !is_loss_of(record, LOSS_LOGBOOK);
	return 0;
}

static unsigned int suits(const struct session *session)
{
	bool traced = session_has_samples(session, ftrace_event_names[FTRACE_EXIT]) ||
		      session_has_samples(session, ftrace_event_names[FTRACE_CALL]);

	return traced ? 2 : 0;
}

static int add(struct session *session)
{
	const char *set_up = session_info(session, FTRACE_INFO);
	g_autoptr(GHashTable) stacks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct walk walk = { .stacks = stacks };
	struct replay replay = {
		.record = take_record,
		.occurrence = take_occurrence,
		.context = &walk,
		.unwanted_occurrences = true,
	};

	if (!suits(session))
		return fail(ENODATA,
			    "%s has no function calls\nrecord them with 'mote ftrace -o FILE'",
			    session->path);
	if (!functions)
		functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	without_sleep |= set_up && strstr(set_up, FTRACE_NOSLEEP_TIME);
	return session_replay(session, &replay);
}

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return descending(a->total, b->total)	      ?:
		       descending(a->calls, b->calls) ?:
							strcmp(a->name, b->name);
}

static int print_report(void)
{
	g_autoptr(GList) rows = g_list_sort(g_hash_table_get_values(functions), compare_functions);

	printf("# %u kernel functions", g_hash_table_size(functions));
	if (timed)
		printf("; times are %s the time asleep\n#\n#%9s %15s %15s %13s %13s",
		       without_sleep ? "without" : "with", "Calls", "Total us", "Self us",
		       "Mean us", "Max us");
	else
		printf("\n#\n#%9s", "Calls");
	printf("  Function\n");

	for (const GList *row = rows; row; row = row->next) {
		const struct function *function = row->data;

		printf("%10llu", function->calls);
		if (timed) {
			print_time(15, function->total, NSEC_PER_USEC);
			print_time(15, function->self, NSEC_PER_USEC);
			print_time(13, function->total / function->calls, NSEC_PER_USEC);
			print_time(13, function->longest, NSEC_PER_USEC);
		}
		printf("  %s\n", function->name);
	}
	g_clear_pointer(&functions, g_hash_table_unref);
	return 0;
}

static bool asked(void)
{
	return wanted;
}

static const struct option_entry options[] = {
	OPTION(FLAG, "", "functions", "", &wanted,
	       "calls and time by kernel function (the default for 'mote ftrace')"),
	OPTION_END,
};

static const struct report_kind function_report = {
	.options = options,
	.asked = asked,
	.suits = suits,
	.add = add,
	.print = print_report,
};
REPORT_KIND(function_report);
