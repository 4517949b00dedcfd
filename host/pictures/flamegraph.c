// SPDX-License-Identifier: MIT
#include "host/pictures/flamegraph.h"

#include <math.h>
#include <string.h>

#include "core/lib/message.h"
#include "host/export/numbering.h"
#include "host/pictures/flames.h"
#include "host/pictures/page.h"
#include "host/registry.h"
#include "host/session/outfile.h"

WEB_FILE(flamegraph_html, "flamegraph.html");
WEB_FILE(flamegraph_css, "flamegraph.css");
WEB_FILE(flamegraph_tree_js, "flamegraph-tree.js");
WEB_FILE(flamegraph_js, "flamegraph.js");

static const struct page page = {
	flamegraph_html,
	flamegraph_css,
	(const char *const[]){ flamegraph_tree_js, flamegraph_js, NULL },
};

/* As many as web/flamegraph.css has, of each kind of frame and of each direction of change. */
#define SHADES 4

/* The still picture of an SVG file, in pixels. */
enum {
	WIDTH = 1200,
	MARGIN = 10,
	TOP = 44,
	ROW = 18,
	CHARACTER = 7,
	INSET = 4,
	BASELINE = 13
};
#define NARROWEST 0.2

/* By name, so that a function has the same colour everywhere and in every picture. */
static unsigned int shade_of(const struct flame *flame)
{
	return g_str_hash(flame->name) % SHADES;
}

/* Each label is [name, file, class]. Each node is label, depth, weight, samples, before. */
static json_t *describe(const struct flamegraph *graph, const GArray *flames)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	json_t *labels = json_array(), *nodes = json_array();

	for (guint i = 0; i < flames->len; i++) {
		const struct flame *flame = &g_array_index(flames, struct flame, i);
		const struct frame *frame = flame->frame;
		const char class[] = { flame->kind, '0' + shade_of(flame), '\0' };
		unsigned int label;

		if (number_key(numbers, frame ?: (const void *)flame->name, &label))
			json_array_append_new(labels,
					      json_pack("[sss]", flame->name,
							frame ? frame->object->name : "", class));
		json_array_append_new(nodes, json_integer(label - 1));
		json_array_append_new(nodes, json_integer(flame->depth));
		json_array_append_new(nodes, json_integer(flame->weight));
		json_array_append_new(nodes, json_integer(flame->samples));
		json_array_append_new(nodes, json_integer(flame->before));
	}
	return json_pack("{so ss sb sb sb so so}", "title", page_string(graph->title), "event",
			 graph->event->name, "nanoseconds", graph->event->nanoseconds,
			 "differential", !!graph->before, "inverted", graph->inverted, "labels",
			 labels, "nodes", nodes);
}

static double share(u64 part, u64 whole)
{
	return whole ? (double)part / whole : 0;
}

/* The same scale as changeClass() in web/flamegraph.js. */
static void put_change_class(FILE *out, double now, double then)
{
	int level = (int)ceil(fabs(now - then) / fmax(now, then) * (SHADES + 1)) - 2;

	if (level < 0)
		fputs("same", out);
	else
		fprintf(out, "%s%d", now > then ? "up" : "down", level);
}

static void put_flame(FILE *out, const struct flame *flame, const struct flame *root, double x,
		      int y)
{
	double now = share(flame->weight, root->weight), width = now * (WIDTH - 2 * MARGIN);

	fputs("<g><title>", out);
	page_put_text(out, flame->name, SIZE_MAX);
	fprintf(out, " (%llu samples, %.2f%%)</title><rect class=\"", flame->samples, 100 * now);
	if (root->before)
		put_change_class(out, now, share(flame->before, root->before));
	else
		fprintf(out, "%c%u", flame->kind, shade_of(flame));
	fprintf(out, "\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"2\"/>", x, y, width,
		ROW - 1);
	if (width > INSET + 3 * CHARACTER) {
		fprintf(out, "<text x=\"%.1f\" y=\"%d\">", x + INSET, y + BASELINE);
		page_put_text(out, flame->name, (size_t)(width - INSET) / CHARACTER);
		fputs("</text>", out);
	}
	fputs("</g>\n", out);
}

static bool is_visible(const struct flame *flame, const struct flame *root)
{
	return share(flame->weight, root->weight) * WIDTH >= NARROWEST;
}

static void write_svg(FILE *out, const char *title, const GArray *flames, const json_t *data)
{
	const struct flame *root = (const struct flame *)flames->data, *end = root + flames->len;
	g_autofree u64 *offsets = g_new0(u64, flames->len + 1); /* by depth, of the next flame */
	unsigned int deepest = 0;
	int height;

	for (const struct flame *flame = root; flame < end; flame++)
		if (is_visible(flame, root))
			deepest = max(deepest, flame->depth);
	height = TOP + (deepest + 1) * ROW + MARGIN;

	page_begin_svg(out, &page, title, WIDTH, height);
	fprintf(out, "<rect class=\"paper\" width=\"%d\" height=\"%d\"/>\n", WIDTH, height);
	fprintf(out, "<text class=\"heading\" x=\"%d\" y=\"%d\">", MARGIN, TOP - ROW);
	page_put_text(out, json_string_value(json_object_get(data, "title")), SIZE_MAX);
	fputs("</text>\n", out);
	for (const struct flame *flame = root; flame < end; flame++) {
		u64 offset = offsets[flame->depth + 1] = offsets[flame->depth];

		offsets[flame->depth] += flame->weight;
		if (is_visible(flame, root))
			put_flame(out, flame, root,
				  MARGIN + share(offset, root->weight) * (WIDTH - 2 * MARGIN),
				  TOP + (deepest - flame->depth) * ROW);
	}
	page_end_svg(out, &page, data);
}

void flamegraph_write(const struct flamegraph *graph, const char *path, FILE *out)
{
	g_autoptr(GArray) flames = flames_build(graph->event, graph->before);
	json_t *data = describe(graph, flames);
	const char *suffix = strrchr(path, '.');

	if (suffix && !g_ascii_strcasecmp(suffix, ".svg"))
		write_svg(out, graph->title, flames, data);
	else
		page_write_html(out, &page, graph->title, data);
	json_decref(data);
}

static struct flamegraph settings;
static const char *output = "flamegraph.html";

static const struct option_entry options[] = {
	OPTION(STRING, "o", "output", "FILE", &output,
	       "the .html or .svg file to write (default: flamegraph.html)"),
	OPTION(STRING, "", "title", "TEXT", &settings.title,
	       "the heading (default: the file's name)"),
	OPTION(FLAG, "", "inverted", "", &settings.inverted,
	       "open with the hottest functions on top and their callers below"),
	OPTION_END,
};

static int run(int argc, char **argv)
{
	g_autoptr(profile_t) profile = profile_new(PROFILE_COMM);
	int error = profile_add_files(profile, argc, argv);
	g_autofree char *title = NULL;
	FILE *out;

	if (error)
		return error;
	settings.event = profile_main_event(profile);
	if (!settings.event)
		return -ENODATA;
	title = argc > 1 ? g_strdup_printf("%d recordings", argc) : g_path_get_basename(argv[0]);
	settings.title = settings.title ?: title;

	out = outfile_open(output, argv);
	if (!out)
		return -EIO;
	flamegraph_write(&settings, output, out);
	return outfile_close(out, 0);
}

static const struct command flamegraph_command = {
	.name = "flamegraph",
	.usage = "FILE...",
	.summary = "draw the stacks of one or more recordings as an interactive flame graph",
	.options = OPTION_TABLES(options, VIEW_OPTIONS),
	.run = run,
};
HOST_COMMAND(flamegraph_command);
