// SPDX-License-Identifier: MIT
#include "host/vitals/vitals_export.h"

#include <jansson.h>
#include <stdio.h>

#include "host/session/units.h"
#include "host/vitals/trend.h"

static const char *const unit_names[] = {
	[UNIT_COUNT] = "count",		 [UNIT_BYTES] = "bytes", [UNIT_MS] = "ms",
	[UNIT_MILLI] = "number",	 [UNIT_KHZ] = "kHz",	 [UNIT_STATE] = "state",
	[UNIT_MILLICELSIUS] = "celsius",
};

struct printing {
	const struct vitals_series *all;
	u32 nr_printed;
};

typedef void series_fn(struct printing *printing, const struct subject *subject, u32 column);

static void each_series(const struct vitals_series *all, const GArray *selectors, series_fn *print)
{
	struct printing printing = { all };

	for (u32 i = 0; i < all->subjects->len; i++) {
		const struct subject *subject = all->subjects->pdata[i];

		for (u32 column = 0; column < ANY_COLUMN; column++) {
			bool is_wanted = !selectors->len && subject->series[column];

			for (u32 at = 0; at < selectors->len; at++)
				is_wanted |= selector_picks(
					&g_array_index(selectors, struct vitals_selector, at),
					subject, column);
			if (!is_wanted)
				continue;
			print(&printing, subject, column);
			printing.nr_printed++;
		}
	}
}

static struct phrase as_value(const struct vitals_column *column, s64 value)
{
	struct phrase phrase;
	struct buf text = buf_init(phrase.text, sizeof(phrase.text));
	enum vitals_unit unit = column->unit == UNIT_MILLICELSIUS ? UNIT_MILLI : column->unit;

	vitals_format(&text, unit == UNIT_MILLI || unit == UNIT_STATE ? unit : UNIT_COUNT, value);
	return phrase;
}

/* The label starts with a table's name, so no spreadsheet takes a device's text for a formula. */
static char *csv_label(const struct subject *subject, u32 column)
{
	g_autofree char *label = series_label(subject, column, true);
	g_auto(GStrv) parts = g_strsplit(label, "\"", -1);
	g_autofree char *doubled = g_strjoinv("\"\"", parts);

	return g_strdup_printf(strpbrk(label, "\",;") ? "\"%s\"" : "%s", doubled);
}

static void print_lines(struct printing *printing, const struct subject *subject, u32 column)
{
	const struct vitals_column *about = vitals_column(subject->row.table, column);
	bool is_process = subject->row.table == VITALS_PROCESS;
	g_autofree char *label = csv_label(subject, column);

	for_each_run(run, subject->series[column]) {
		/* Most processes sleep: their lines would be nine tenths of all. */
		u32 step = is_process ? max(run->last - run->first, 1) : 1;

		for (u32 i = run->first; i <= run->last; i += step) {
			const struct reading_time *when = series_time(printing->all, i);

			printf("%s,%u,%llu,%s,", when->date ? as_date(when->date).text : "",
			       when->recording, when->uptime, label);
			if (is_process)
				printf("%u", subject->row.id);
			printf(",%s,%s,", unit_names[about->unit],
			       as_value(about, run->value).text);
			if (about->kind == KIND_COUNTER)
				printf("%lld", i == run->first ? run->growth : 0);
			putchar('\n');
		}
	}
}

void print_vitals_csv(const struct vitals_series *all, const GArray *selectors)
{
	puts("date,recording,uptime_ms,reading,pid,unit,value,growth");
	each_series(all, selectors, print_lines);
}

/* A month has millions of runs, which are printed as they are and never made objects. */
static void print_object(struct printing *printing, const struct subject *subject, u32 column)
{
	const struct vitals_row *row = &subject->row;
	const struct vitals_column *about = vitals_column(row->table, column);
	g_autofree char *label = series_label(subject, column, true);
	const char *quote = about->unit == UNIT_STATE ? "\"" : "", *comma = "";
	json_t *head = json_pack("{sssssssIssss}", "reading", label, "table",
				 vitals_schemas[row->table].name, "name", subject->name, "id",
				 (json_int_t)row->id, "column", about->name, "unit",
				 unit_names[about->unit]);

	printf("%s\n    {", printing->nr_printed ? "," : "");
	json_dumpf(head, stdout, JSON_EMBED);
	json_decref(head);
	if (row->table == VITALS_PROCESS)
		printf(", \"start_ms\": %llu", row->start);
	if (about->kind == KIND_COUNTER)
		printf(", \"total\": %lld", series_total(subject->series[column]));
	printf(", \"runs\": [");
	for_each_run(run, subject->series[column]) {
		printf("%s[%u,%u,%s%s%s]", comma, run->first, run->last, quote,
		       as_value(about, run->value).text, quote);
		comma = ",";
	}
	printf("]}");
}

void print_vitals_json(const struct vitals_series *all, const GArray *selectors)
{
	printf("{\n  \"unreadable\": %llu,\n  \"left_out\": {", all->nr_unreadable);
	for (u32 i = 0; i < VITALS_TABLES; i++)
		printf("%s\"%s\": %u", i ? ", " : "", vitals_schemas[i].name, all->left_out[i]);
	printf("},\n  \"readings\": [");
	for (u32 i = 0; i < all->readings->len; i++) {
		const struct reading_time *when = series_time(all, i);

		printf("%s\n    {\"recording\": %u, \"time_ns\": %llu, \"date_ns\": %llu, "
		       "\"uptime_ms\": %llu, \"span_ms\": %llu}",
		       i ? "," : "", when->recording, when->time, when->date, when->uptime,
		       when->span);
	}
	printf("\n  ],\n  \"series\": [");
	each_series(all, selectors, print_object);
	printf("\n  ]\n}\n");
}
