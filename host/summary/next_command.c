// SPDX-License-Identifier: MIT
#include "host/summary/next_command.h"

#include <string.h>

#include "host/session/units.h"
#include "host/symbols/settings.h"
#include "host/vitals/trend.h"

#define PLAIN	   G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:@"
#define LOG_MARGIN (2 * NSEC_PER_SEC)

static bool is_made_of(const char *text, const char *letters)
{
	return *text && !text[strspn(text, letters)];
}

static void add_path(GString *command, const char *path)
{
	g_autofree char *quoted = shell_word(path);

	g_string_append_printf(command, " %s%s", path[0] == '-' && path[1] ? "./" : "", quoted);
}

const char *next_command(struct findings *findings, const char *words)
{
	g_autoptr(GString) command = g_string_new(words);

	for (char *const *path = findings->evidence->paths; *path; path++)
		add_path(command, *path);
	return findings_printf(findings, "mote-host %s", command->str);
}

const char *next_period(struct findings *findings, struct moment first, struct moment last)
{
	if (first.date && last.date >= first.date)
		return findings_printf(findings, "--since %s --until %s",
				       as_short_date(first.date).text,
				       as_short_date(last.date + NSEC_PER_SEC).text);
	if (first.recording != last.recording)
		return "--recording all";
	return findings_printf(findings, "--recording %u --time %llu,%llu", first.recording,
			       first.time / NSEC_PER_SEC, last.time / NSEC_PER_SEC + 1);
}

const char *next_log(struct findings *findings, const struct log_line *line, const char *pid)
{
	struct moment first = line->at, last = line->at;

	first.time -= min(first.time, LOG_MARGIN);
	last.time += LOG_MARGIN;
	if (line->at.date) {
		first.date -= LOG_MARGIN;
		last.date += LOG_MARGIN;
	}
	return next_command(findings,
			    findings_printf(findings, "script %s%s %s", pid ? "--pid " : "-G",
					    pid ?: "", next_period(findings, first, last)));
}

const char *next_ends(struct findings *findings, const char *comm)
{
	g_autofree char *quoted = shell_word(comm);

	return next_command(findings, findings_printf(findings, "ends --comm %s", quoted));
}

const char *next_vitals(struct findings *findings, const struct subject *subject, u32 column)
{
	/* A selector has no way to quote a name. */
	bool by_name = is_made_of(subject->name, PLAIN " ") && subject->name[0] != ' ' &&
		       !g_str_has_suffix(subject->name, " ") &&
		       strlen(subject->name) < VITALS_NAME_SIZE;
	g_autofree char *label = series_label(subject, column, by_name);
	const char *filter = "";

	if (!by_name && subject->row.table == VITALS_PROCESS)
		filter = findings_printf(findings, " --pid %u", subject->row.id);
	return next_command(findings,
			    findings_printf(findings, "vitals%s%s --show '%s'",
					    findings->evidence->chronicle.input->nr_recordings > 1 ?
						    " --recording all" :
						    "",
					    filter, label));
}

const char *next_profile(struct findings *findings, struct moment first, struct moment last,
			 u32 pid)
{
	const struct evidence *evidence = findings->evidence;
	const struct input *input = evidence->chronicle.input;
	const char *filter = pid ? findings_printf(findings, " --pid %u", pid) : "";

	for (size_t i = 0; i < input->nr_recordings; i++)
		if (input->recordings[i].number == first.recording && evidence->has_samples[i])
			return next_command(findings,
					    findings_printf(findings, "report%s %s", filter,
							    next_period(findings, first, last)));
	return NULL;
}

static void append_option(GString *words, const char *option, const char *path)
{
	g_autofree char *quoted = shell_word(path);

	g_string_append_printf(words, " %s %s", option, quoted);
}

static const char *next_with_symbols(struct findings *findings, GString *words)
{
	const GPtrArray *folders = symbol_settings.folders;

	if (symbol_settings.sysroot)
		append_option(words, "--sysroot", symbol_settings.sysroot);
	for (u32 i = 0; folders && i < folders->len; i++)
		append_option(words, "--symbols", folders->pdata[i]);
	return next_command(findings, words->str);
}

const char *next_crash(struct findings *findings, u32 recording, u32 pid)
{
	g_autoptr(GString) words = g_string_new(NULL);

	g_string_printf(words, "script --crashes --recording %u --pid %u", recording, pid);
	return next_with_symbols(findings, words);
}

const char *next_why(struct findings *findings, const char *span, u32 incident)
{
	g_autofree char *quoted = shell_word(span);
	g_autoptr(GString) words = g_string_new(NULL);

	g_string_printf(words, "why --span %s --incident %u", quoted, incident);
	return next_with_symbols(findings, words);
}

const char *next_why_task(struct findings *findings, u32 tid, struct moment end, u64 lasted)
{
	g_autoptr(GString) words = g_string_new(NULL);

	g_string_printf(words, "why --tid %u --recording %u --time %s,%s", tid, end.recording,
			as_seconds(end.time - min(lasted, end.time), true).text,
			as_seconds(end.time, true).text);
	return next_with_symbols(findings, words);
}
