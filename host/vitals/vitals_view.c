// SPDX-License-Identifier: MIT
/* mote-host vitals: its options, and what it shows with each. */
#include <stdio.h>

#include "core/lib/message.h"
#include "host/registry.h"
#include "host/session/session_replay.h"
#include "host/session/units.h"
#include "host/vitals/overview.h"
#include "host/vitals/sparklines.h"
#include "host/vitals/vitals_export.h"

static bool as_csv, as_json;
static GArray *selectors;
static GPtrArray *selector_texts;

static void make_lists(void)
{
	selectors = selectors ?: g_array_new(false, false, sizeof(struct vitals_selector));
	selector_texts = selector_texts ?: g_ptr_array_new();
}

static int add_selector(const char *text)
{
	struct vitals_selector selector;
	const char *rest = text;
	int error = selector_parse(&selector, "--show ", &rest, false);

	if (error)
		return error;
	if (*rest)
		return misuse("--show %s: '%s' is left over\n"
			      "give one TABLE[NAME].COLUMN to each --show",
			      text, rest);
	make_lists();
	g_array_append_val(selectors, selector);
	g_ptr_array_add(selector_texts, (void *)text);
	return 0;
}

static void print_overview(const struct vitals_series *all)
{
	g_autoptr(GPtrArray) system = trends_new(), growth = trends_new(), processes = trends_new();
	const struct section sections[] = {
		{ "System", system },
		{ "Grew most", growth },
		{ "Processes", processes },
	};

	overview_system(system, all);
	overview_growth(growth, all);
	overview_processes(processes, all);
	print_sparklines(all, sections, ARRAY_SIZE(sections));
	printf("\nFor more: --show mem, --show 'process[NAME]' or --show cpu.busy\n");
}

/* Fills @trends, and refuses a selector that picks nothing. */
static int pick(GPtrArray *trends, const struct vitals_series *all, const char *path)
{
	for (u32 i = 0; i < selectors->len; i++) {
		const struct vitals_selector *selector = &g_array_index(selectors,
									struct vitals_selector, i);
		u32 nr_before = trends->len;

		trends_add(trends, all, selector);
		if (trends->len > nr_before)
			continue;
		if (selector->pattern[0] || selector->column != ANY_COLUMN)
			return fail(ENODATA,
				    "'%s' has no values of %s\n--show %s lists those that it has",
				    path, (char *)selector_texts->pdata[i],
				    vitals_schemas[selector->table].name);
		return fail(ENODATA,
			    "'%s' has no values of %s\nthe device had none, or a filter hides them",
			    path, (char *)selector_texts->pdata[i]);
	}
	return 0;
}

static void warn(const struct vitals_series *all)
{
	if (all->nr_unreadable)
		say("%s of vitals could not be read, since something before was lost or damaged\n"
		    "counters lose nothing by it; gauges lose their peaks in that time",
		    as_count(all->nr_unreadable, "note").text);
	for (u32 i = 0; i < VITALS_TABLES; i++)
		if (all->left_out[i])
			say("readings had no room for up to %u of the least used rows of '%s'\n"
			    "build mote with a larger CONFIG_%s",
			    all->left_out[i], vitals_schemas[i].name,
			    i == VITALS_PROCESS ? "VITALS_PROCESSES" :
			    i == VITALS_CPU	? "MAX_CPUS" :
						  "VITALS_DEVICES");
}

static int show(const struct vitals_series *all, const char *path)
{
	g_autoptr(GPtrArray) trends = trends_new();
	int error;

	warn(all);
	if (!all->readings->len && all->nr_filtered)
		return fail(ENODATA,
			    "none of the vitals of '%s' are from that time\n"
			    "'mote-host info' says how far back they reach",
			    path);
	if (!all->readings->len)
		return fail(ENODATA, "'%s' holds no vitals\nrecord with --vitals TIME", path);
	error = pick(trends, all, path);
	if (error)
		return error;
	if (as_csv || as_json)
		(as_csv ? print_vitals_csv : print_vitals_json)(all, selectors);
	else if (trends->len == 1)
		print_trend(all, trends->pdata[0]);
	else if (trends->len)
		print_sparklines(all, &(struct section){ "", trends }, 1);
	else
		print_overview(all);
	return 0;
}

static int take_session(void *all, struct session *session)
{
	return series_read(all, session);
}

static int run(int argc, char **argv)
{
	g_autoptr(vitals_series_t) all = series_new();
	int error;

	if (as_csv && as_json)
		return misuse("--csv and --json do not go together\ngive one of them");
	make_lists();
	error = sessions_of_argument(argc, argv, take_session, all);
	return error ?: show(all, argv[0]);
}

static const struct option_entry options[] = {
	OPTION(CALL, "s", "show", "READING", add_selector,
	       "only this: mem, load, cpu.busy, process[NAME].rss; may be repeated"),
	OPTION(FLAG, "", "csv", "", &as_csv, "print a line for each value"),
	OPTION(FLAG, "", "json", "", &as_json, "print one JSON object"),
	OPTION_END,
};

static const struct command vitals_command = {
	.name = "vitals",
	.usage = "FILE",
	.summary = "show CPU time, memory, devices and processes over time",
	.options = OPTION_TABLES(options, session_options, filter_options),
	.run = run,
};
HOST_COMMAND(vitals_command);
