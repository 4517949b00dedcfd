// SPDX-License-Identifier: MIT
/* 'report --spans': how long an application's spans took, and where its counters went. */
#include <stdio.h>

#include "core/lib/message.h"
#include "host/session/units.h"
#include "host/spans/span_statistics.h"
#include "host/views/hooks.h"
#include "host/views/info_chronicle.h"
#include "host/views/report_text.h"

static bool wanted;
static struct span_statistics statistics;
static unsigned int nr_recordings;

static unsigned int suits(const struct session *session)
{
	return !session->totals.samples && session->totals.span_lines ? 2 : 0;
}

static int add(struct session *session)
{
	nr_recordings++;
	return span_statistics_add(&statistics, session);
}

/* A time of the recording's own clock, which --time takes, is of use only with one recording. */
static struct phrase when(const struct extreme *extreme)
{
	return nr_recordings > 1 && extreme->date ? as_date(extreme->date) :
						    as_seconds(extreme->time, false);
}

static void print_span(const struct span_row *row)
{
	unsigned int others = g_hash_table_size(row->tasks) - 1;

	printf("%9llu", row->count);
	print_time(11, row->median, NSEC_PER_MSEC);
	print_time(11, row->p99, NSEC_PER_MSEC);
	print_time(11, (u64)row->worst.size, NSEC_PER_MSEC);
	printf(" %15s %7u %-16s %s", when(&row->worst).text, row->worst.task.tid,
	       row->worst.task.comm, row->name);
	if (others)
		printf("  (also in tasks of %s)", as_count(others, "other name").text);
	putchar('\n');
}

static void print_counter(const struct counter_row *row)
{
	printf("%9llu %11.15g %11.15g %11.15g %15s %7u %-16s %s\n", row->count, row->last.size,
	       row->least.size, row->most.size, when(&row->most).text, row->most.task.tid,
	       row->most.task.comm, row->name);
}

/* Whatever is under way when a recording ends is open, so only one that is overdue is news. */
static void print_open(const struct span_row *row)
{
	const struct extreme *open = &row->longest_open;

	if (row->nr_open && (!row->count || open->size > row->worst.size))
		printf("# %s, begun at %s by %s (%u), had not ended after %s\n", row->name,
		       when(open).text, open->task.comm, open->task.tid,
		       as_duration((u64)open->size).text);
}

static void print_remarks(void)
{
	u64 estimated = 0;

	for (guint i = 0; i < statistics.spans->len; i++) {
		const struct span_row *row = statistics.spans->pdata[i];

		print_open(row);
		estimated += row->estimated;
	}
	if (estimated)
		printf("# The logbook kept only a sample for %s, so medians and 99%% are estimates\n",
		       as_count(estimated, "span").text);
	if (statistics.lost)
		printf("# Lost: %s of spans and counters; 'mote-host info' says when\n",
		       as_count(statistics.lost, "line").text);
	if (statistics.stray_ends)
		printf("# Left out: %s with no begin\n",
		       as_count(statistics.stray_ends, "end").text);
	if (statistics.broken)
		printf("# Left out: %s under way where records were lost\n",
		       as_count(statistics.broken, "span").text);
	if (statistics.too_deep)
		printf("# Left out: %s nested deeper than %u\n",
		       as_count(statistics.too_deep, "span").text, APP_SPAN_DEPTH_MAX);
}

static void print_text(void)
{
	if (statistics.spans->len)
		printf("#%8s %11s %11s %11s %15s %7s %-16s Span\n", "Count", "Median ms", "99% ms",
		       "Worst ms", "Worst at", "TID", "Task");
	for (guint i = 0; i < statistics.spans->len; i++)
		if (((const struct span_row *)statistics.spans->pdata[i])->count)
			print_span(statistics.spans->pdata[i]);
	print_remarks();
	if (statistics.counters->len)
		printf("%s#%8s %11s %11s %11s %15s %7s %-16s Counter\n",
		       statistics.spans->len ? "\n" : "", "Values", "Last", "Least", "Most",
		       "Most at", "TID", "Task");
	for (guint i = 0; i < statistics.counters->len; i++)
		print_counter(statistics.counters->pdata[i]);
}

static json_t *extreme_as_json(const struct extreme *extreme, const char *key, json_t *size)
{
	json_t *item = json_pack("{so ss}", key, size, "task", extreme->task.comm);

	set_number(item, "pid", extreme->task.pid);
	set_number(item, "tid", extreme->task.tid);
	set_number(item, "recording", extreme->recording);
	set_number(item, "time_ns", extreme->time);
	set_number(item, "date_ns", extreme->date);
	return item;
}

static json_t *length_as_json(const struct extreme *span)
{
	if (!span->task.comm)
		return json_null();
	return extreme_as_json(span, "duration_ns",
			       json_integer((json_int_t)min(span->size, 9e18)));
}

static json_t *value_as_json(const struct extreme *value)
{
	return extreme_as_json(value, "value", json_real(value->size));
}

static json_t *span_as_json(const struct span_row *row)
{
	json_t *item = json_pack("{ss}", "name", row->name);

	set_number(item, "count", row->count);
	set_number(item, "estimated", row->estimated);
	set_number(item, "total_ns", row->total);
	set_number(item, "median_ns", row->median);
	set_number(item, "p99_ns", row->p99);
	json_object_set_new(item, "worst", length_as_json(&row->worst));
	set_number(item, "open", row->nr_open);
	json_object_set_new(item, "longest_open", length_as_json(&row->longest_open));
	return item;
}

static json_t *counter_as_json(const struct counter_row *row)
{
	return json_pack("{ss sI so so so}", "name", row->name, "count", (json_int_t)row->count,
			 "last", value_as_json(&row->last), "least", value_as_json(&row->least),
			 "most", value_as_json(&row->most));
}

static void print_json(void)
{
	json_t *spans = json_array(), *counters = json_array();
	json_t *root = json_pack("{so so}", "spans", spans, "counters", counters);

	for (guint i = 0; i < statistics.spans->len; i++)
		json_array_append_new(spans, span_as_json(statistics.spans->pdata[i]));
	for (guint i = 0; i < statistics.counters->len; i++)
		json_array_append_new(counters, counter_as_json(statistics.counters->pdata[i]));
	set_number(root, "lost", statistics.lost);
	set_number(root, "stray_ends", statistics.stray_ends);
	set_number(root, "broken", statistics.broken);
	set_number(root, "too_deep", statistics.too_deep);
	json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	putchar('\n');
	json_decref(root);
}

static bool is_empty(void)
{
	return !statistics.spans->len && !statistics.counters->len && !statistics.stray_ends &&
	       !statistics.broken && !statistics.lost;
}

static int print_report(void)
{
	int error = 0;

	span_statistics_finish(&statistics);
	if (report_as_json)
		print_json();
	else if (!is_empty())
		print_text();
	else if (filters_given())
		error = fail(ENODATA, "no span or counter passes the filters");
	else
		error = fail(ENODATA, "there are no spans or counters\n"
				      "record those of mote_spans.h with --spans, "
				      "and those of trace_marker with --markers");
	span_statistics_clear(&statistics);
	return error;
}

static bool asked(void)
{
	return wanted;
}

static const struct option_entry options[] = {
	OPTION(FLAG, NEWER, "spans", "", &wanted,
	       "count, median, 99th percentile and worst of the application's spans"),
	OPTION_END,
};

static const struct report_kind spans_report = {
	.options = options,
	.has_json = true,
	.asked = asked,
	.suits = suits,
	.add = add,
	.print = print_report,
};
REPORT_KIND(spans_report);
