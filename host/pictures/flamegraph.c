// SPDX-License-Identifier: MIT
#include "host/pictures/flamegraph.h"

#include <string.h>

#include "core/lib/message.h"
#include "host/pictures/flame_svg.h"
#include "host/registry.h"
#include "host/sched/wall.h"
#include "host/session/outfile.h"

/* For each of the tree, its inverse and the still picture of an SVG file: under 10 MB in all. */
#define PART_SIZE_MAX 3000000

WEB_FILE(flamegraph_html, "flamegraph.html");
WEB_FILE(flamegraph_css, "flamegraph.css");
WEB_FILE(flame_tree_js, "flame-tree.js");
WEB_FILE(flame_draw_js, "flame-draw.js");
WEB_FILE(flamegraph_js, "flamegraph.js");

static const struct page page = {
	flamegraph_html,
	flamegraph_css,
	(const char *const[]){ flame_tree_js, flame_draw_js, flamegraph_js, NULL },
};

/*
 * The page inverts a whole tree itself. A folded one has lost its leaves, and with them a function
 * that is hot through many narrow stacks, so its inverse is made from the profile too.
 */
static json_t *inverse_of(const struct flames *upright)
{
	struct flames flames = { upright->event, upright->before, true, upright->ignores_files };
	json_t *tree;

	if (!upright->least)
		return json_null();
	flames_build(&flames, PART_SIZE_MAX);
	tree = flames_as_json(&flames);
	flames_clear(&flames);
	return tree;
}

void flamegraph_write(const struct flamegraph *graph, const char *path, FILE *out)
{
	struct flames flames = { graph->event, graph->before, false, graph->ignores_files };
	const char *suffix = strrchr(path, '.');
	g_autofree char *folding = NULL;
	json_auto_t *data = NULL;

	flames_build(&flames, PART_SIZE_MAX);
	folding = flames_describe_folding(&flames);
	data = page_data_new(graph->title);
	if (folding) {
		say("%s\nto see them, pick a part with --comm, --pid or --time", folding);
		json_array_insert_new(json_object_get(data, "notes"), 0, json_string(folding));
	}
	json_object_update_new(data,
			       json_pack("{ss sb sb sb so so}", "event", graph->event->name,
					 "nanoseconds", graph->event->nanoseconds, "differential",
					 !!graph->before, "inverted", graph->inverted, "inverse",
					 inverse_of(&flames), "tree", flames_as_json(&flames)));
	if (suffix && !g_ascii_strcasecmp(suffix, ".svg"))
		flame_svg_write(out, &page, data, &flames, PART_SIZE_MAX);
	else
		page_write_html(out, &page, data);
	flames_clear(&flames);
}

static struct flamegraph settings;
static bool wall;
static const char *output = "flamegraph.html";

static const struct option_entry options[] = {
	OPTION(STRING, "o", "output", "FILE", &output,
	       "the .html or .svg file to write (default: flamegraph.html)"),
	OPTION(STRING, "", "title", "TEXT", &settings.title,
	       "the heading (default: the file's name)"),
	OPTION(FLAG, "", "inverted", "", &settings.inverted,
	       "open with the hottest functions on top and their callers below"),
	OPTION(FLAG, NEWER, "wall", "", &wall, WALL_HELP),
	OPTION_END,
};

static int run(int argc, char **argv)
{
	g_autoptr(profile_t) profile = profile_new(PROFILE_COMM);
	int error = sessions_of_arguments(argc, argv, wall ? wall_take : profile_take, profile);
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
