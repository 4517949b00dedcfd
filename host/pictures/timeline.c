// SPDX-License-Identifier: MIT
/*
 * mote-host timeline. The page gets the groups and the names as JSON. The spans, of which there may
 * be millions, come as gzipped varints: web/timeline-data.js reads what put_row() writes.
 */
#include <string.h>

#include "core/lib/message.h"
#include "host/export/gzip.h"
#include "host/export/numbering.h"
#include "host/export/protobuf.h"
#include "host/pictures/web_page.h"
#include "host/registry.h"
#include "host/session/outfile.h"
#include "host/tracks/tracks.h"

WEB_FILE(timeline_html, "timeline.html");
WEB_FILE(timeline_css, "timeline.css");
WEB_FILE(timeline_data_js, "timeline-data.js");
WEB_FILE(timeline_draw_js, "timeline-draw.js");
WEB_FILE(timeline_view_js, "timeline-view.js");
WEB_FILE(timeline_find_js, "timeline-find.js");
WEB_FILE(timeline_js, "timeline.js");

static const struct page page = {
	timeline_html,
	timeline_css,
	(const char *const[]){ timeline_data_js, timeline_draw_js, timeline_view_js,
			       timeline_find_js, timeline_js, NULL },
};

/* As web/timeline-draw.js knows them. */
static const char *const style_names[NR_SPAN_STYLES] = {
	[SPAN_TASK] = "task",	       [SPAN_RUNNING] = "running",     [SPAN_RUNNABLE] = "runnable",
	[SPAN_BLOCKED] = "blocked",    [SPAN_INTERRUPT] = "interrupt", [SPAN_CALL] = "call",
	[SPAN_FAILED_CALL] = "failed", [SPAN_USER] = "user",	       [SPAN_KERNEL] = "kernel",
	[SPAN_EVENT] = "event",	       [SPAN_MESSAGE] = "message",     [SPAN_MARK] = "mark",
	[SPAN_TRIGGER] = "trigger",    [SPAN_LOSS] = "loss",	       [SPAN_APPLICATION] = "span",
	[SPAN_COUNTER] = "counter",
};

struct packing {
	const struct tracks *tracks;
	GByteArray *numbers;
	GByteArray *details; /* lines, numbered from 1 */
	GHashTable *detail_numbers;
	json_t *labels; /* of [name, style] */
	GHashTable *label_numbers[NR_SPAN_STYLES];
};

static unsigned int label_of(struct packing *packing, const struct span *span)
{
	GHashTable *numbers = packing->label_numbers[span->style];
	unsigned int number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, span->name));

	if (!number) {
		json_array_append_new(packing->labels, json_pack("[os]", page_string(span->name),
								 style_names[span->style]));
		number = json_array_size(packing->labels);
		g_hash_table_insert(numbers, (void *)span->name, GUINT_TO_POINTER(number));
	}
	return number - 1;
}

static unsigned int detail_of(struct packing *packing, const char *detail)
{
	unsigned int number = 0;

	if (detail && number_key(packing->detail_numbers, detail, &number)) {
		g_byte_array_append(packing->details, (const u8 *)detail, strlen(detail));
		g_byte_array_append(packing->details, (const u8 *)"\n", 1);
	}
	return number;
}

/* For each span: the gap since the one before, its length, its label and its detail. */
static void put_row(struct packing *packing, const GPtrArray *row)
{
	u64 time = packing->tracks->first;

	for (guint i = 0; i < row->len; i++) {
		const struct span *span = row->pdata[i];

		pb_varint(packing->numbers, span->start - time);
		pb_varint(packing->numbers, span->end - span->start);
		pb_varint(packing->numbers, label_of(packing, span));
		pb_varint(packing->numbers, detail_of(packing, span->detail));
		time = span->end;
	}
}

/* Returns the number of spans in each row. A row is a depth that has any. */
static json_t *put_track(struct packing *packing, const GArray *spans)
{
	GPtrArray *rows[SPAN_DEPTH_MAX] = { NULL };
	json_t *counts = json_array();

	for (guint i = 0; i < spans->len; i++) {
		struct span *span = &g_array_index(spans, struct span, i);

		rows[span->depth] = rows[span->depth] ?: g_ptr_array_new();
		g_ptr_array_add(rows[span->depth], span);
	}
	for (int depth = 0; depth < SPAN_DEPTH_MAX; depth++) {
		if (!rows[depth])
			continue;
		put_row(packing, rows[depth]);
		json_array_append_new(counts, json_integer(rows[depth]->len));
		g_ptr_array_unref(rows[depth]);
	}
	return counts;
}

static json_t *period_on_page(const struct tracks *tracks, struct period period)
{
	return json_pack("[II]", (json_int_t)(period.first - tracks->first),
			 (json_int_t)(period.last - tracks->first));
}

static json_t *waits_of(const struct tracks *tracks, const struct track_group *group)
{
	json_t *waits = json_array();

	for (int i = 0; i < WAITS_KEPT && group->waits[i].last; i++)
		json_array_append_new(waits, period_on_page(tracks, group->waits[i]));
	return waits;
}

/* A clock is a string, as a number in a script has too few digits for it. */
static json_t *parts_of(const struct tracks *tracks)
{
	json_t *parts = json_array();

	for (guint i = 0; i < tracks->parts->len; i++) {
		const struct track_part *part = &g_array_index(tracks->parts, struct track_part, i);

		json_array_append_new(parts, json_pack("{so so sI}", "times",
						       period_on_page(tracks, part->times), "clock",
						       json_sprintf("%llu", part->own_first),
						       "recording", (json_int_t)part->recording));
	}
	return parts;
}

static json_t *put_group(struct packing *packing, const struct track_group *group)
{
	static const char *const kinds[] = { "recording", "cpu", "task" };
	json_t *tracks = json_array();

	for (int kind = 0; kind < NR_TRACK_KINDS; kind++)
		if (group->tracks[kind].spans)
			json_array_append_new(
				tracks, json_pack("{ss so}", "name", track_names[kind], "counts",
						  put_track(packing, group->tracks[kind].spans)));
	return json_pack("{ss si si ss? sI so so}", "kind", kinds[group->kind], "id", group->id,
			 "pid", group->pid, "name", group->name, "busy", (json_int_t)group->busy,
			 "tracks", tracks, "waits", waits_of(packing->tracks, group));
}

static json_t *packed(GByteArray *bytes)
{
	g_autoptr(GByteArray) zipped = gzip(bytes);
	g_autofree char *text = g_base64_encode(zipped->data, zipped->len);

	g_byte_array_unref(bytes);
	return json_string_nocheck(text);
}

static json_t *describe(const struct tracks *tracks, const char *title)
{
	g_autoptr(GHashTable) detail_numbers = g_hash_table_new(NULL, NULL);
	struct packing packing = { tracks, g_byte_array_new(), g_byte_array_new(), detail_numbers,
				   json_array() };
	json_t *groups = json_array(), *data = page_data_new(title);

	for (int style = 0; style < NR_SPAN_STYLES; style++)
		packing.label_numbers[style] = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < tracks->groups->len; i++)
		json_array_append_new(groups, put_group(&packing, tracks->groups->pdata[i]));
	for (int style = 0; style < NR_SPAN_STYLES; style++)
		g_hash_table_unref(packing.label_numbers[style]);

	json_object_update_new(data, json_pack("{sI so so so so so}", "length",
					       (json_int_t)(tracks->last - tracks->first), "parts",
					       parts_of(tracks), "groups", groups, "labels",
					       packing.labels, "spans", packed(packing.numbers),
					       "details", packed(packing.details)));
	return data;
}

static const char *output = "timeline.html", *heading;

static const struct option_entry options[] = {
	OPTION(STRING, "o", "output", "FILE", &output,
	       "the HTML file to write (default: timeline.html)"),
	OPTION(STRING, "", "title", "TEXT", &heading, "the heading (default: the file's name)"),
	OPTION_END,
};

static int run(int argc, char **argv)
{
	g_autoptr(tracks_t) tracks = NULL;
	g_autofree char *title = NULL;
	int error = tracks_read(&tracks, argc, argv);
	json_t *data;
	FILE *out;

	if (error)
		return error;
	out = outfile_open(output, argv);
	if (!out)
		return -EIO;

	title = heading ? g_strdup(heading) : g_path_get_basename(argv[0]);
	data = describe(tracks, title);
	page_write_html(out, &page, data);
	json_decref(data);
	return outfile_close(out, 0);
}

static const struct command timeline_command = {
	.name = "timeline",
	.usage = "FILE",
	.summary = "draw what the CPUs and tasks did over time, as an interactive page",
	.options = OPTION_TABLES(options, VIEW_OPTIONS),
	.run = run,
};
HOST_COMMAND(timeline_command);
