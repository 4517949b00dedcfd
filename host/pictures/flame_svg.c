// SPDX-License-Identifier: MIT
#include "host/pictures/flame_svg.h"

#include <math.h>

/* In pixels. */
enum {
	WIDTH = 1200,
	MARGIN = 10,
	HEADING = 26,
	ROW = 18,
	CHARACTER = 7,
	INSET = 4,
	BASELINE = 13
};
#define NARROWEST   0.2
#define NOTES_SHOWN 8
/* The most bytes of a frame, without its texts. */
#define FRAME_SIZE 180

/* The same scale as changeClass() in web/flamegraph.js. */
static void put_change_class(FILE *out, double now, double then)
{
	int level = (int)ceil(fabs(now - then) / fmax(now, then) * (FLAME_SHADES + 1)) - 2;

	if (level < 0)
		fputs("same", out);
	else
		fprintf(out, "%s%d", now > then ? "up" : "down", level);
}

static double pixels(u64 weight, const struct flame *root)
{
	return flame_share(weight, root->weight) * (WIDTH - 2 * MARGIN);
}

static void put_flame(FILE *out, const struct flame *flame, const struct flame *root, double x,
		      int y)
{
	double now = flame_share(flame->weight, root->weight), width = pixels(flame->weight, root);
	const struct flame_label *label = &flame->label;

	fputs("<g><title>", out);
	page_put_text(out, label->name, SIZE_MAX);
	fprintf(out, " (%llu samples, %.2f%%)%s", flame->samples, 100 * now,
		*label->file ? " in " : "");
	page_put_text(out, label->file, SIZE_MAX);
	fputs("</title><rect class=\"", out);
	if (root->before)
		put_change_class(out, now, flame_share(flame->before, root->before));
	else
		fprintf(out, "%c%u", (char)label->kind, flame_shade(label));
	fprintf(out, "\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"2\"/>", x, y, width,
		ROW - 1);
	if (width > INSET + 3 * CHARACTER) {
		fprintf(out, "<text x=\"%.1f\" y=\"%d\">", x + INSET, y + BASELINE);
		page_put_text(out, label->name, (size_t)(width - INSET) / CHARACTER);
		fputs("</text>", out);
	}
	fputs("</g>\n", out);
}

/* Returns the bytes of the frames that are as wide as @narrowest, and sets their depth. */
static size_t measure(const GArray *nodes, double narrowest, unsigned int *deepest)
{
	const struct flame *root = (const struct flame *)nodes->data;
	size_t size = 0;

	*deepest = 0;
	for (const struct flame *flame = root; flame < root + nodes->len; flame++) {
		if (pixels(flame->weight, root) < narrowest)
			continue;
		*deepest = max(*deepest, flame->depth);
		size += FRAME_SIZE + 2 * page_text_size(flame->label.name) +
			page_text_size(flame->label.file);
	}
	return size;
}

/* What stands under the heading. */
static json_t *lines_of(const json_t *data)
{
	const json_t *notes = json_object_get(data, "notes");
	g_autoptr(GString) filters = g_string_new(NULL);
	json_t *lines = json_array(), *each;
	size_t i;

	json_array_foreach(json_object_get(data, "filters"), i, each)
		g_string_append_printf(filters, " %s", json_string_value(each));
	if (filters->len)
		json_array_append_new(lines, json_sprintf("Filters:%s", filters->str));
	for (i = 0; i < min(json_array_size(notes), NOTES_SHOWN); i++)
		json_array_append(lines, json_array_get(notes, i));
	if (i < json_array_size(notes))
		json_array_append_new(lines, json_string("a browser shows more notes"));
	return lines;
}

static void put_line(FILE *out, const char *class, int y, const json_t *text)
{
	fprintf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">", class, MARGIN, y);
	page_put_text(out, json_string_value(text), SIZE_MAX);
	fputs("</text>\n", out);
}

void flame_svg_write(FILE *out, const struct page *page, const json_t *data,
		     const struct flames *flames, size_t room)
{
	const struct flame *root = (const struct flame *)flames->nodes->data;
	g_autofree u64 *offsets = g_new0(u64, flames->nodes->len + 1); /* by depth, of the next */
	json_auto_t *lines = lines_of(data);
	int top = HEADING + (int)(json_array_size(lines) + 1) * ROW, height;
	double narrowest = NARROWEST;
	unsigned int deepest;

	while (measure(flames->nodes, narrowest, &deepest) > room)
		narrowest *= 2;
	height = top + (deepest + 1) * ROW + MARGIN;

	page_begin_svg(out, page, data, WIDTH, height);
	fprintf(out, "<rect class=\"paper\" width=\"%d\" height=\"%d\"/>\n", WIDTH, height);
	put_line(out, "heading", HEADING, json_object_get(data, "title"));
	for (size_t i = 0; i < json_array_size(lines); i++)
		put_line(out, "note", HEADING + (int)(i + 1) * ROW, json_array_get(lines, i));
	for (const struct flame *flame = root; flame < root + flames->nodes->len; flame++) {
		u64 offset = offsets[flame->depth + 1] = offsets[flame->depth];

		offsets[flame->depth] += flame->weight;
		if (pixels(flame->weight, root) >= narrowest)
			put_flame(out, flame, root, MARGIN + pixels(offset, root),
				  top + (deepest - flame->depth) * ROW);
	}
	page_end_svg(out, page, data);
}
