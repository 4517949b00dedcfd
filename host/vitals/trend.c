// SPDX-License-Identifier: MIT
#include "host/vitals/trend.h"

#include <math.h>

/* Whatever a file holds, a value that is cut to this can be made an integer. */
#define VALUE_MAX 9e18

#define SECONDS_AN_HOUR 3600

static void trend_free(void *data)
{
	struct trend *trend = data;

	if (!trend)
		return;
	g_free(trend->label);
	g_ptr_array_unref(trend->subjects);
	g_free(trend);
}

GPtrArray *trends_new(void)
{
	return g_ptr_array_new_with_free_func(trend_free);
}

char *series_label(const struct subject *subject, u32 column, bool with_name)
{
	u32 table = subject->row.table;
	GString *label = g_string_new(vitals_schemas[table].name);

	if (with_name && table == VITALS_CPU)
		g_string_append_printf(label, "[%u]", subject->row.id);
	else if (with_name && table > VITALS_CPU)
		g_string_append_printf(label, "[%s]", subject->name);
	if (vitals_schemas[table].nr_columns > 1)
		g_string_append_printf(label, ".%s", vitals_column(table, column)->name);
	return g_string_free(label, false);
}

bool selector_picks(const struct vitals_selector *selector, const struct subject *subject,
		    u32 column)
{
	return subject->series[column] && subject->row.table == selector->table &&
	       (selector->column == ANY_COLUMN || selector->column == column) &&
	       (selector_admits(selector, subject->row.id, subject->row.name) ||
		!strcmp(selector->pattern, subject->name));
}

/* These say what something is, and not how it fares. */
static bool is_quantity(u32 table, u32 column)
{
	return table == VITALS_PROCESS ? column < PROCESS_STATE :
					 table != VITALS_SYSTEM || column != SYSTEM_UPTIME;
}

void trends_add(GPtrArray *trends, const struct vitals_series *all,
		const struct vitals_selector *selector)
{
	g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
	bool with_name = selector->table != VITALS_CPU || selector->pattern[0];

	for (u32 i = 0; i < all->subjects->len; i++) {
		struct subject *subject = all->subjects->pdata[i];

		for (u32 column = 0; column < ANY_COLUMN; column++) {
			g_autofree char *label = NULL;
			struct trend *trend;

			if (!selector_picks(selector, subject, column) ||
			    (selector->column == ANY_COLUMN &&
			     !is_quantity(selector->table, column)))
				continue;
			label = series_label(subject, column, with_name);
			trend = g_hash_table_lookup(by_label, label);
			if (!trend) {
				trend = g_new(struct trend, 1);
				*trend = (struct trend){ g_steal_pointer(&label), selector->table,
							 column, g_ptr_array_new() };
				g_hash_table_insert(by_label, trend->label, trend);
				g_ptr_array_add(trends, trend);
			}
			g_ptr_array_add(trend->subjects, subject);
		}
	}
}

/* fmax() and fmin() take a NAN for a value that is missing. */
static void combine(double *values, const GArray *runs, enum vitals_kind kind)
{
	for_each_run(run, runs) {
		for (u32 i = run->first; i <= run->last; i++) {
			if (kind == KIND_COUNTER)
				values[i] = fmax(values[i], 0) +
					    (i == run->first ? (double)run->growth : 0);
			else
				values[i] = (kind == KIND_LOWEST ? fmin : fmax)(values[i],
										(double)run->value);
		}
	}
}

double *trend_values(const struct trend *trend, const struct vitals_series *all)
{
	const struct vitals_column *column = trend_column(trend);
	bool is_rate = column->kind == KIND_COUNTER;
	u32 nr = all->readings->len;
	g_autofree double *cpu_time = g_new0(double, nr);
	double *values = g_new(double, nr);

	for (u32 i = 0; i < nr; i++)
		values[i] = NAN;
	for (u32 i = 0; i < trend->subjects->len; i++) {
		const struct subject *subject = trend->subjects->pdata[i];

		combine(values, subject->series[trend->column], column->kind);
		for (u32 part = 0; trend->table == VITALS_CPU && part <= CPU_IDLE; part++)
			combine(cpu_time, subject->series[part], KIND_COUNTER);
	}
	for (u32 i = 0; is_rate && i < nr; i++) {
		double ms = trend->table == VITALS_CPU ? cpu_time[i] :
							 (double)series_time(all, i)->span;

		values[i] = ms > 0 ? values[i] / ms * (column->unit == UNIT_MS ? 100 : 1000) : NAN;
	}
	return values;
}

void trend_format(const struct trend *trend, struct buf *text, double value)
{
	const struct vitals_column *column = trend_column(trend);
	bool is_rate = column->kind == KIND_COUNTER, is_share = is_rate && column->unit == UNIT_MS;
	const char *suffix = is_share ? "%" : is_rate ? "/s" : "";
	char number[32];

	if (isnan(value)) {
		buf_putc(text, '-');
		return;
	}
	value = CLAMP(value, -VALUE_MAX, VALUE_MAX);
	/* One kill for lack of memory in a month must not read as 0. */
	if (is_rate && column->unit == UNIT_COUNT && value > 0 && value < 0.1) {
		bool is_rare = value * SECONDS_AN_HOUR < 1;

		suffix = is_rare ? "/d" : "/h";
		value *= SECONDS_AN_HOUR * (is_rare ? 24 : 1);
	}
	if (is_share || (is_rate && column->unit == UNIT_COUNT && value < 100)) {
		g_snprintf(number, sizeof(number), "%.1f", value);
		buf_puts(text, number);
	} else {
		vitals_format(text, column->unit, llround(value));
	}
	buf_puts(text, suffix);
}
