// SPDX-License-Identifier: MIT
/* mote-host export */
#include "host/export/export.h"

#include <string.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "host/sched/wall.h"
#include "host/session/outfile.h"

DECLARE_REGISTRY(export_formats);

static const char *format_name, *output;
static bool wall;

static const struct option_entry options[] = {
	OPTION(STRING, "f", "format", "FORMAT", &format_name,
	       "perf, folded, pprof, perfetto, trace.dat or openmetrics (default: by the suffix of -o)"),
	OPTION(STRING, "o", "output", "FILE", &output, "the file to write, or -"),
	OPTION(FLAG, NEWER, "wall", "", &wall, "for folded and pprof: " WALL_HELP),
	OPTION_END,
};

static bool is_chosen(const struct export_format *format)
{
	if (format_name)
		return !g_ascii_strcasecmp(format_name, format->name);
	return output && g_str_has_suffix(output, format->suffix);
}

static const struct export_format *choose_format(void)
{
	g_autoptr(GString) names = g_string_new(NULL);
	const struct export_format *format;

	for_each_registered(export_formats, format) {
		if (is_chosen(format))
			return format;
		g_string_append_printf(names, names->len ? ", %s" : "%s", format->name);
	}
	if (format_name)
		misuse("unknown format '%s'\nthe formats are: %s", format_name, names->str);
	else
		misuse("export needs --format\nthe formats are: %s", names->str);
	return NULL;
}

/* What a format writes: one of these. */
struct content {
	struct session *session;
	struct profile *profile;
	GArray *vitals;
};

static int take_only_session(void *context, struct session *session)
{
	struct content *content = context;

	if (content->session)
		return misuse("this format holds one recording, and both %u and %u are selected\n"
			      "add --recording N, or export as perfetto, pprof or folded",
			      session_recording(content->session)->number,
			      session_recording(session)->number);
	content->session = session_hold(session);
	return 0;
}

static int write_output(const struct export_format *format, const struct content *content,
			char **inputs)
{
	FILE *out = outfile_open(output, inputs);
	int error;

	if (!out)
		return -EIO;
	if (!format->text && isatty(fileno(out)))
		error = misuse("the %s format is not for a terminal: give -o FILE", format->name);
	else if (format->seeks && ftello(out) < 0)
		error = misuse("the %s format cannot go to a pipe: give -o FILE", format->name);
	else if (format->write_profile)
		error = format->write_profile(content->profile, out);
	else if (format->write_vitals)
		error = format->write_vitals(content->vitals, out);
	else if (format->write)
		error = format->write(content->session, out);
	else
		error = format->write_recordings((int)g_strv_length(inputs), inputs, out);
	return outfile_close(out, error);
}

static int run(int argc, char **argv)
{
	const struct export_format *format = choose_format();
	struct content content = {};
	int error = 0;

	if (!format)
		return -EMISUSE;
	if (!output && !format->text)
		return misuse("the %s format needs a file to write to: give -o FILE", format->name);
	if (wall && !format->write_profile)
		return misuse("--wall is for the formats folded and pprof, not %s", format->name);
	output = output ?: "-";

	if (format->write_profile) {
		content.profile = profile_new(format->keys);
		error = sessions_of_arguments(argc, argv, wall ? wall_take : profile_take,
					      content.profile);
	} else if (format->write_vitals) {
		error = vitals_files_read(&content.vitals, argc, argv);
	} else if (format->write) {
		error = sessions_of_argument(argc, argv, take_only_session, &content);
	}
	error = error ?: write_output(format, &content, argv);
	g_clear_pointer(&content.profile, profile_free);
	g_clear_pointer(&content.vitals, g_array_unref);
	session_close(content.session);
	return error;
}

static const struct command export_command = {
	.name = "export",
	.usage = "FILE...",
	.summary = "write a recording in the format of another tool",
	.options = OPTION_TABLES(options, VIEW_OPTIONS),
	.run = run,
};
HOST_COMMAND(export_command);
