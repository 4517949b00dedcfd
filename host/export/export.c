// SPDX-License-Identifier: MIT
/* mote-host export */
#include "host/export/export.h"

#include <string.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "host/session/outfile.h"

DECLARE_REGISTRY(export_formats);

static const char *format_name, *output;

static const struct option_entry options[] = {
	OPTION(STRING, "f", "format", "FORMAT", &format_name,
	       "perf, folded, pprof, perfetto or trace.dat (default: by the suffix of -o)"),
	OPTION(STRING, "o", "output", "FILE", &output, "the file to write, or -"),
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

static int write_output(const struct export_format *format, struct session *session,
			const struct profile *profile, char **inputs)
{
	FILE *out = outfile_open(output, inputs);
	int error;

	if (!out)
		return -EIO;
	if (!format->text && isatty(fileno(out)))
		error = misuse("the %s format is not for a terminal: give -o FILE", format->name);
	else if (format->seeks && ftello(out) < 0)
		error = misuse("the %s format cannot go to a pipe: give -o FILE", format->name);
	else
		error = profile ? format->write_profile(profile, out) : format->write(session, out);
	return outfile_close(out, error);
}

static int run(int argc, char **argv)
{
	const struct export_format *format = choose_format();
	g_autoptr(session_t) session = NULL;
	g_autoptr(profile_t) profile = NULL;
	int error;

	if (!format)
		return -EMISUSE;
	if (!output && !format->text)
		return misuse("the %s format needs a file to write to: give -o FILE", format->name);
	output = output ?: "-";

	if (format->write_profile) {
		profile = profile_new(format->keys);
		error = profile_add_files(profile, argc, argv);
	} else {
		error = session_open_argument(&session, argc, argv);
	}
	return error ?: write_output(format, session, profile, argv);
}

static const struct command export_command = {
	.name = "export",
	.usage = "FILE...",
	.summary = "write a recording in the format of another tool",
	.options = OPTION_TABLES(options, VIEW_OPTIONS),
	.run = run,
};
HOST_COMMAND(export_command);
