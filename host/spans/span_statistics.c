// SPDX-License-Identifier: MIT
#include "host/spans/span_statistics.h"

#include "host/symbols/intern.h"

struct length {
	u64 time, weight;
};

static struct extreme extreme_of(const struct session *session, const struct task *task, u64 time,
				 double size)
{
	return (struct extreme){ size, *task, time,
				 session_is_dated(session) ? session_wall_time(session, time) : 0,
				 session_recording(session)->number };
}

static void free_span_row(void *data)
{
	struct span_row *row = data;

	g_hash_table_unref(row->tasks);
	g_array_unref(row->lengths);
	g_free(row);
}

static struct span_row *span_row(struct span_statistics *statistics, const char *name)
{
	struct span_row *row = g_hash_table_lookup(statistics->span_rows, name);

	if (!row) {
		row = g_new0(struct span_row, 1);
		row->name = name;
		row->tasks = g_hash_table_new(NULL, NULL);
		row->lengths = g_array_new(false, false, sizeof(struct length));
		g_hash_table_insert(statistics->span_rows, (void *)name, row);
		g_ptr_array_add(statistics->spans, row);
	}
	return row;
}

static void add_span(struct span_row *row, const struct session *session,
		     const struct app_span *span)
{
	const struct length length = { app_span_length(span), span->weight };
	struct extreme *longest = span->is_open ? &row->longest_open : &row->worst;

	g_hash_table_add(row->tasks, (void *)span->task.comm);
	if (!longest->task.comm || (double)length.time > longest->size)
		*longest = extreme_of(session, &span->task, span->start, (double)length.time);
	if (span->is_open) {
		row->nr_open++;
		return;
	}
	row->count += length.weight;
	row->estimated += length.weight - 1;
	row->total += length.time * length.weight;
	g_array_append_val(row->lengths, length);
}

static void add_value(struct span_statistics *statistics, const struct session *session,
		      const struct app_value *value)
{
	struct counter_row *row = g_hash_table_lookup(statistics->counter_rows, value->name);
	struct extreme extreme = extreme_of(session, &value->task, value->time, value->value);

	if (!row) {
		row = g_new(struct counter_row, 1);
		*row = (struct counter_row){ value->name, 0, extreme, extreme };
		g_hash_table_insert(statistics->counter_rows, (void *)value->name, row);
		g_ptr_array_add(statistics->counters, row);
	}
	row->count += value->weight;
	row->last = extreme;
	if (extreme.size < row->least.size)
		row->least = extreme;
	if (extreme.size > row->most.size)
		row->most = extreme;
}

int span_statistics_add(struct span_statistics *statistics, struct session *session)
{
	g_autoptr(app_spans_t) spans = NULL;
	int error = app_spans_read(&spans, session);

	if (!statistics->spans) {
		statistics->spans = g_ptr_array_new_with_free_func(free_span_row);
		statistics->counters = g_ptr_array_new_with_free_func(g_free);
		statistics->span_rows = g_hash_table_new(NULL, NULL);
		statistics->counter_rows = g_hash_table_new(NULL, NULL);
	}
	for (guint i = 0; !error && i < spans->spans->len; i++) {
		const struct app_span *span = &g_array_index(spans->spans, struct app_span, i);

		add_span(span_row(statistics, span->name), session, span);
	}
	for (guint i = 0; !error && i < spans->values->len; i++)
		add_value(statistics, session, &g_array_index(spans->values, struct app_value, i));
	statistics->stray_ends += spans->stray_ends;
	statistics->broken += spans->broken;
	statistics->too_deep += spans->too_deep;
	statistics->lost += spans->lost;
	return error;
}

static int compare_lengths(const void *a, const void *b)
{
	const struct length *x = a, *y = b;

	return descending(y->time, x->time);
}

/* The shortest length that at least @percent of the spans do not exceed. */
static u64 percentile(const struct span_row *row, unsigned int percent)
{
	u64 seen = 0;

	for (guint i = 0; i < row->lengths->len; i++) {
		const struct length *length = &g_array_index(row->lengths, struct length, i);

		seen += length->weight;
		if (seen * 100 >= row->count * percent)
			return length->time;
	}
	return 0;
}

static int compare_rows(const void *a, const void *b)
{
	const struct span_row *x = *(void *const *)a, *y = *(void *const *)b;

	return descending(x->total, y->total) ?: strcmp(x->name, y->name);
}

void span_statistics_finish(struct span_statistics *statistics)
{
	for (guint i = 0; i < statistics->spans->len; i++) {
		struct span_row *row = statistics->spans->pdata[i];

		g_array_sort(row->lengths, compare_lengths);
		row->median = percentile(row, 50);
		row->p99 = percentile(row, 99);
	}
	g_ptr_array_sort(statistics->spans, compare_rows);
}

void span_statistics_clear(struct span_statistics *statistics)
{
	g_ptr_array_unref(statistics->spans);
	g_ptr_array_unref(statistics->counters);
	g_hash_table_unref(statistics->span_rows);
	g_hash_table_unref(statistics->counter_rows);
}
