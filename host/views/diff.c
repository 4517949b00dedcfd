// SPDX-License-Identifier: MIT
/* mote-host diff: what got hotter from one recording to another. */
#include <math.h>
#include <stdio.h>

#include "core/lib/message.h"
#include "host/pictures/flamegraph.h"
#include "host/registry.h"
#include "host/session/outfile.h"
#include "host/session/units.h"
#include "host/symbols/intern.h"
#include "host/views/advice.h"
#include "host/views/rows.h"

/* A change below this, in percentage points, would print as zero. */
#define LEAST_CHANGE 0.005

static struct sort_order order = { { KEY_FILE, KEY_SYMBOL }, 2 };
static const char *output;
static bool by_total;
static struct recording_choice baseline;

struct change {
	const struct row *row;
	double before, after; /* in percent */
};

static double share(const struct row *row, const struct profile_event *event)
{
	return row ? percent(by_total ? row->total : row->self, event->period) : 0;
}

static int by_growth(const void *first, const void *second)
{
	const struct change *a = first, *b = second;

	return compare(b->after - b->before, a->after - a->before) ?:
		       row_compare_values(a->row, b->row, &order);
}

static void add_change(GArray *changes, struct columns *columns, struct change change)
{
	if (fabs(change.after - change.before) < LEAST_CHANGE)
		return;
	g_array_append_val(changes, change);
	columns_fit(columns, change.row);
}

static void print_side(const char *label, const char *path, const struct profile_event *event)
{
	printf("# %-7s %s: %s of %s, %s\n", label, printable(path, SIZE_MAX),
	       as_count(event->samples, "sample").text, event->name,
	       event->nanoseconds ? as_duration(event->period).text :
				    as_count(event->period, "event").text);
}

static void print_table(const struct profile_event *before, const struct profile_event *after)
{
	g_autoptr(GHashTable) old_rows = rows_build(before, &order);
	g_autoptr(GHashTable) new_rows = rows_build(after, &order);
	g_autoptr(GArray) changes = g_array_new(false, false, sizeof(struct change));
	struct columns columns = { &order };
	GHashTableIter iterator;
	void *row;

	for (g_hash_table_iter_init(&iterator, new_rows);
	     g_hash_table_iter_next(&iterator, &row, NULL);)
		add_change(changes, &columns,
			   (struct change){ row, share(g_hash_table_lookup(old_rows, row), before),
					    share(row, after) });
	for (g_hash_table_iter_init(&iterator, old_rows);
	     g_hash_table_iter_next(&iterator, &row, NULL);)
		if (!g_hash_table_contains(new_rows, row))
			add_change(changes, &columns, (struct change){ row, share(row, before) });
	g_array_sort(changes, by_growth);

	printf("#\n#%7s%9s%9s", "Change", "Before", "After");
	columns_print(&columns, NULL);
	for (unsigned int i = 0; i < changes->len; i++) {
		const struct change *change = &g_array_index(changes, struct change, i);

		printf("%+7.2f%%%8.2f%%%8.2f%%", change->after - change->before, change->before,
		       change->after);
		columns_print(&columns, change->row);
	}
}

static int draw(const struct profile_event *before, const struct profile_event *after, char **paths)
{
	g_autofree char *old_name = g_path_get_basename(paths[0]);
	g_autofree char *new_name = g_path_get_basename(paths[1]);
	g_autofree char *title = g_strdup_printf("From %s to %s", old_name, new_name);
	FILE *out = outfile_open(output, paths);

	if (!out)
		return -EIO;
	flamegraph_write(&(struct flamegraph){ title, after, before,
					       .ignores_files = !sort_order_has(&order, KEY_FILE) },
			 output, out);
	return outfile_close(out, 0);
}

static int compare_profiles(const struct profile *old, const struct profile *new, char **paths)
{
	const struct profile_event *after = profile_main_event(new), *before;
	int error;

	if (!after)
		return -ENODATA;
	/* One device may have had cycles where the other fell back to cpu-clock. */
	before = profile_find_event(old, after->name) ?: profile_main_event(old);
	if (!before)
		return -ENODATA;
	/* The picture comes first, as the table's reader may leave and so end the program. */
	error = output ? draw(before, after, paths) : 0;
	if (error || !g_strcmp0(output, "-"))
		return error;
	print_side("Before:", paths[0], before);
	print_side("After:", paths[1], after);
	print_table(before, after);
	advice_print(old);
	advice_print(new);
	return 0;
}

static int run(int argc, char **argv)
{
	unsigned int keys = sort_order_profile_keys(&order) | PROFILE_COMM;
	g_autoptr(profile_t) old = profile_new(keys);
	g_autoptr(profile_t) new = profile_new(keys);
	int error;

	if (argc != 2)
		return misuse("diff compares two recordings\nname the older one, then the newer");
	order.inlined = sort_order_has(&order, KEY_SOURCE);
	error = baseline.kind ? sessions_chosen(argv[0], baseline, profile_take, old) :
				profile_add_files(old, 1, argv);
	if (!error)
		error = profile_add_files(new, 1, argv + 1);
	return error ?: compare_profiles(old, new, argv);
}

static int set_baseline(const char *text)
{
	return recording_choice_parse(&baseline, "baseline", text);
}

static int set_order(const char *text)
{
	return sort_order_parse(&order, text);
}

/* clang-format off */
static const struct option_entry options[] = {
	OPTION(STRING, "o", "output", "FILE", &output, "also draw the change as a flame graph, .html or .svg"),
	OPTION(CALL, "s", "sort", "KEYS", set_order, "sum by the keys of 'report' (default: file,symbol)"),
	OPTION(FLAG, "", "children", "", &by_total, "compare the totals with callees"),
	OPTION(CALL, "", "baseline", "N", set_baseline, "the recording to take from BEFORE, which may be the same ring"),
	OPTION_END,
};
/* clang-format on */

static const struct command diff_command = {
	.name = "diff",
	.usage = "BEFORE AFTER",
	.summary = "show what got hotter from one recording to another",
	.options = OPTION_TABLES(options, VIEW_OPTIONS),
	.run = run,
};
HOST_COMMAND(diff_command);
