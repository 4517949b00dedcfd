// SPDX-License-Identifier: MIT
/* The report for any recording: where its samples fell. */
#include <math.h>
#include <stdio.h>

#include "core/lib/message.h"
#include "core/wait/wait_entry.h"
#include "host/sched/wall.h"
#include "host/session/units.h"
#include "host/symbols/intern.h"
#include "host/views/advice.h"
#include "host/views/callers.h"
#include "host/views/hooks.h"

/* As in perf. */
#define CALLERS_PERCENT_LIMIT 0.5

static struct sort_order order = { { KEY_TASK, KEY_FILE, KEY_SYMBOL }, 3 };
static bool sorted, show_callers, by_total, only_self, wall;
static double percent_limit = -1;
static struct profile *profile;

static int set_order(const char *text)
{
	sorted = true;
	return sort_order_parse(&order, text);
}

static int set_percent_limit(const char *text)
{
	char *end;

	percent_limit = g_ascii_strtod(text, &end);
	if (end == text || end[*end == '%'] || !(percent_limit >= 0 && percent_limit <= 100))
		return misuse("bad value '%s' for --percent-limit\ngive a number from 0 to 100",
			      text);
	return 0;
}

static u64 rank(const struct row *row)
{
	return by_total ? row->total : row->self;
}

/* A weight that leads the keys also orders the rows, the heaviest first. */
static int by_rank(const void *first, const void *second)
{
	const struct row *a = first, *b = second;

	if (order.keys[0] <= KEY_WEIGHT3 && a->values[0] != b->values[0])
		return compare(b->values[0], a->values[0]);
	return compare(rank(b), rank(a))	   ?:
		       compare(b->total, a->total) ?:
						     row_compare_values(a, b, &order);
}

struct table {
	const struct profile_event *event;
	struct columns columns;
	bool has_totals, has_means;
};

static bool is_shown(const struct table *table, const struct row *row)
{
	return (row->samples || !only_self) &&
	       percent(rank(row), table->event->period) >= percent_limit;
}

/* The error is that of a share of one half, which is the largest, at 95% confidence. */
static void print_basis(const struct profile_event *event)
{
	double error = 100 * 1.96 / 2 * sqrt(event->squared_counts) / (double)event->samples;

	printf("\n# The shares rest on %s", as_count(event->kept, "stored sample").text);
	if (profile->has_logbook)
		printf(", %llu of the detail and %llu of the logbook",
		       event->kept - event->kept_in_logbook, event->kept_in_logbook);
	if (event->kept != event->samples)
		printf(", and may be off by %.1f points", error);
}

static void print_heading(const struct table *table)
{
	const struct profile_event *event = table->event;

	if (wall)
		printf("# %s: %s of all tasks' time", event->name, as_duration(event->period).text);
	else
		printf("# %s: %s, %s", event->name, as_count(event->samples, "sample").text,
		       event->nanoseconds ? as_duration(event->period).text :
					    as_count(event->period, "event").text);
	if (event->nr_recordings > 1)
		printf(", from %u recordings", event->nr_recordings);
	else if (profile->nr_recordings > 1)
		printf(", from 1 of %u recordings", profile->nr_recordings);
	if (event->kept != event->samples)
		printf(" (thinned: some stand for several)");
	if (!wall && (event->kept != event->samples || profile->has_logbook))
		print_basis(event);
	printf("\n#\n#%7s%s%10s", "Self", table->has_totals ? "    Total" : "",
	       wall ? "Self ms" : "Samples");
	if (table->has_means)
		printf("%13s%13s%13s", "Mean weight", "Mean weight2", "Mean weight3");
	columns_print(&table->columns, NULL);
}

static void print_row(const struct table *table, const struct row *row)
{
	u64 whole = table->event->period;
	double limit = percent_limit < 0 ? CALLERS_PERCENT_LIMIT : percent_limit;

	printf("%7.2f%%", percent(row->self, whole));
	if (table->has_totals)
		printf("%8.2f%%", percent(row->total, whole));
	if (wall)
		printf(" %9.1f", (double)row->self / NSEC_PER_MSEC);
	else
		printf("%10llu", row->samples);
	for (size_t i = 0; table->has_means && i < ARRAY_SIZE(row->weight_sum); i++)
		printf("%13.1f", (double)row->weight_sum[i] / (double)max(row->samples, 1));
	columns_print(&table->columns, row);
	if (show_callers && row->entries)
		callers_print(row, &order, whole, (u64)((double)whole * limit / 100));
}

static void print_event(const struct profile_event *event)
{
	g_autoptr(GHashTable) rows = rows_build(event, &order);
	g_autoptr(GList) ranked = g_list_sort(g_hash_table_get_keys(rows), by_rank);
	struct table table = { event, { &order } };

	table.has_means = event->weighted && !(profile->keys & PROFILE_WEIGHT);
	for (const GList *at = ranked; at; at = at->next) {
		const struct row *row = at->data;

		table.has_totals |= row->total != row->self && !only_self;
		if (is_shown(&table, row))
			columns_fit(&table.columns, row);
	}
	print_heading(&table);
	for (const GList *at = ranked; at; at = at->next)
		if (is_shown(&table, at->data))
			print_row(&table, at->data);
}

static int add(struct session *session)
{
	if (!profile) {
		order.inlined |= sort_order_has(&order, KEY_SOURCE);
		symbol_settings.no_source = !order.inlined && !show_callers;
		profile = profile_new(sort_order_profile_keys(&order));
	}
	if (sort_order_has(&order, KEY_CPU) && !session_has_field(session, PERF_SAMPLE_CPU))
		say("%s does not say on which CPU its samples were taken\nrecord with --sample-cpu",
		    session->path);
	if (sort_order_has(&order, KEY_CGROUP) && !session_has_field(session, PERF_SAMPLE_CGROUP))
		say("%s does not say in which cgroup its samples were taken\n"
		    "record with --all-cgroups",
		    session->path);
	if (!wall && session_has_samples(session, WAIT_EVENT))
		say("%s also has waits\nadd --wall to see them, or run 'mote-host why'",
		    session->path);
	return wall ? wall_take(profile, session) : profile_add(profile, session);
}

static int print_report(void)
{
	if (!profile->events->len)
		printf("# There are no samples%s.\n",
		       filters_given() ? " that pass the filters" : "");
	for (unsigned int i = 0; i < profile->events->len; i++) {
		if (i)
			puts("#");
		print_event(profile->events->pdata[i]);
	}
	advice_print(profile);
	g_clear_pointer(&profile, profile_free);
	return 0;
}

static bool asked(void)
{
	return wall || sorted || show_callers || by_total || only_self || order.inlined ||
	       percent_limit >= 0;
}

static unsigned int suits(const struct session *session)
{
	return 1;
}

/* clang-format off */
static const struct option_entry options[] = {
	OPTION(CALL, "s", "sort", "KEYS", set_order, "sum by symbol, file, task, pid, tid, cpu, cgroup, srcline or weight[2|3] (default: task,file,symbol)"),
	OPTION(FLAG, "g", "callers", "", &show_callers, "show the tree of callers under each row"),
	OPTION(FLAG, "", "children", "", &by_total, "order by the total with callees, not by self"),
	OPTION(FLAG, "", "no-children", "", &only_self, "leave out the totals, and functions that only call"),
	OPTION(FLAG, "", "inline", "", &order.inlined, "give inlined functions rows of their own"),
	OPTION(CALL, "", "percent-limit", "N", set_percent_limit, "leave out rows and callers below N percent"),
	OPTION(FLAG, NEWER, "wall", "", &wall, WALL_HELP),
	OPTION_END,
};
/* clang-format on */

static const struct report_kind hotspot_report = {
	.options = options,
	.asked = asked,
	.suits = suits,
	.add = add,
	.print = print_report,
};
REPORT_KIND(hotspot_report);
