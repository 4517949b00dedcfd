// SPDX-License-Identifier: MIT
/*
 * The vitals as OpenMetrics text with timestamps, which Prometheus and its kin can load. The format
 * wants a metric's series together, and each series in one piece and in the order of time.
 */
#include <string.h>

#include "core/lib/message.h"
#include "host/export/export.h"
#include "host/session/units.h"

static const struct {
	const char *name;  /* as a suffix, and in the UNIT line */
	int decimal_shift; /* the value is in 10 to this power of that unit */
} units[] = {
	[UNIT_COUNT] = { NULL },
	[UNIT_BYTES] = { "bytes" },
	[UNIT_MS] = { "seconds", -3 },
	[UNIT_MILLI] = { NULL, -3 },
	[UNIT_KHZ] = { "hertz", 3 },
	[UNIT_STATE] = { NULL },
	[UNIT_MILLICELSIUS] = { "celsius", -3 },
};

/* A subject, with the labels that all its series have. Those of two boots may be the same. */
struct labelled {
	char *labels;
	const struct vitals_file *file;
	const struct subject *subject;
};

static void add_label(GString *labels, const char *name, const char *value)
{
	g_string_append_printf(labels, "%s%s=\"", labels->len ? "," : "", name);
	for (value = printable(value, strlen(value)); *value; value++) {
		if (*value == '"' || *value == '\\')
			g_string_append_c(labels, '\\');
		g_string_append_c(labels, *value);
	}
	g_string_append_c(labels, '"');
}

static char *labels_of(const struct vitals_file *file, const struct subject *subject,
		       const struct tag_set *tags)
{
	static const char *const ids[VITALS_TABLES] = { [VITALS_CPU] = "cpu",
							[VITALS_THERMAL] = "zone",
							[VITALS_IRQ] = "irq",
							[VITALS_PROCESS] = "pid" };
	GString *labels = g_string_new(NULL);
	u32 table = subject->row.table;

	add_label(labels, "instance", file->path);
	if (file->hostname)
		add_label(labels, "hostname", file->hostname);
	for_each_tag_in(tag, tags)
		add_label(labels, tag_label(tag), tag->value);
	if (table > VITALS_CPU)
		add_label(labels, "name", subject->name);
	if (ids[table])
		g_string_append_printf(labels, ",%s=\"%u\"", ids[table], subject->row.id);
	return g_string_free(labels, false);
}

static int by_labels(const void *a, const void *b)
{
	return strcmp(((const struct labelled *)a)->labels, ((const struct labelled *)b)->labels);
}

static void labelled_clear(void *labelled)
{
	g_free(((struct labelled *)labelled)->labels);
}

/* The sort is stable, so those with the same labels stay oldest first. */
static GArray *subjects_of(const GArray *files, u32 table)
{
	GArray *list = g_array_new(false, false, sizeof(struct labelled));

	g_array_set_clear_func(list, labelled_clear);
	for (u32 f = 0; f < files->len; f++) {
		const struct vitals_file *file = &g_array_index(files, struct vitals_file, f);

		for (u32 i = 0; i < file->all->subjects->len; i++) {
			const struct subject *subject = file->all->subjects->pdata[i];
			struct labelled item = { NULL, file, subject };

			if (subject->row.table != table)
				continue;
			item.labels = labels_of(file, subject, file->tags->pdata[i]);
			g_array_append_val(list, item);
		}
	}
	g_array_sort(list, by_labels);
	return list;
}

static struct phrase as_value(enum vitals_unit unit, s64 value)
{
	struct phrase phrase;
	struct buf text = buf_init(phrase.text, sizeof(phrase.text));

	vitals_format(&text, units[unit].decimal_shift < 0 ? UNIT_MILLI : UNIT_COUNT, value);
	if (units[unit].decimal_shift > 0 && value)
		buf_puts(&text, "000");
	return phrase;
}

struct family {
	FILE *out;
	const struct vitals_column *about;
	char *name;
	bool has_heading;
	u64 latest; /* the date of the last sample of the series that is being written, in ms */
	u64 left_out;
};

static void put_heading(struct family *family)
{
	const char *unit = units[family->about->unit].name;

	fprintf(family->out, "# TYPE %s %s\n", family->name,
		family->about->kind == KIND_COUNTER ? "counter" : "gauge");
	if (unit)
		fprintf(family->out, "# UNIT %s %s\n", family->name, unit);
	family->has_heading = true;
}

static void put_run(struct family *family, const struct labelled *item, const struct run *run)
{
	struct phrase value = as_value(family->about->unit, run->value);

	for (u32 i = run->first; i <= run->last; i++) {
		u64 date = series_time(item->file->all, i)->date / NSEC_PER_MSEC;

		if (date <= family->latest) {
			family->left_out++;
			continue;
		}
		if (!family->has_heading)
			put_heading(family);
		family->latest = date;
		fprintf(family->out, "%s%s{%s} %s %llu.%03llu\n", family->name,
			family->about->kind == KIND_COUNTER ? "_total" : "", item->labels,
			value.text, date / 1000, date % 1000);
	}
}

/* Kernel threads and sleeping daemons would be most of the lines. */
static bool is_idle(const struct subject *subject, u32 column)
{
	for_each_run(run, subject->series[column])
		if (run->value)
			return false;
	return subject->row.table == VITALS_PROCESS;
}

/* Returns how many values it left out. */
static u64 put_family(FILE *out, const GArray *subjects, u32 table, u32 column)
{
	const struct vitals_column *about = vitals_column(table, column);
	const char *unit = units[about->unit].name;
	/* The suffix _count is for histograms. */
	g_autofree char *name = g_strjoin("_", "mote", vitals_schemas[table].name,
					  table == VITALS_IRQ ? "interrupts" : about->name, unit,
					  NULL);
	struct family family = { out, about, name };

	for (u32 i = 0; i < subjects->len; i++) {
		const struct labelled *item = &g_array_index(subjects, struct labelled, i);

		if (i && by_labels(item - 1, item))
			family.latest = 0;
		if (is_idle(item->subject, column))
			continue;
		for_each_run(run, item->subject->series[column])
			put_run(&family, item, run);
	}
	return family.left_out;
}

static int write_openmetrics(const GArray *files, FILE *out)
{
	u64 left_out = 0;

	for (u32 table = 0; table < VITALS_TABLES; table++) {
		g_autoptr(GArray) subjects = subjects_of(files, table);
		u32 nr = table == VITALS_PROCESS ? PROCESS_PARENT :
						   vitals_schemas[table].nr_columns;

		for (u32 column = 0; column < nr; column++)
			left_out += put_family(out, subjects, table, column);
	}
	fputs("# EOF\n", out);
	if (left_out)
		say("left out %s whose date is no later than that of the one before\n"
		    "the device's clock went back between recordings; export each with --recording N",
		    as_count(left_out, "value").text);
	return 0;
}

static const struct export_format openmetrics_format = {
	.name = "openmetrics",
	.suffix = ".om",
	.text = true,
	.write_vitals = write_openmetrics,
};
EXPORT_FORMAT(openmetrics_format);
