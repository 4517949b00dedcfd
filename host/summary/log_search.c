// SPDX-License-Identifier: MIT
#include "host/summary/log_search.h"

#include <string.h>

/* On a serial console, each line of a report takes some milliseconds. */
#define REPORT_PAUSE_MAX (250 * NSEC_PER_MSEC)
#define REPORT_LINES_MAX 300
#define REPORT_END	 "---[ end "

/* Regular expressions are compiled when they are first needed, and kept. */
static const GRegex *compiled(const char *regex)
{
	static GHashTable *known;
	GRegex *result;

	known = known ?: g_hash_table_new(NULL, NULL);
	result = g_hash_table_lookup(known, regex);
	if (!result) {
		result = g_regex_new(regex, 0, 0, NULL);
		g_hash_table_insert(known, (void *)regex, result);
	}
	return result;
}

void log_search_in(struct findings *findings, GArray *log, const struct log_pattern *patterns,
		   log_take_fn *take, void *context)
{
	for (u32 i = 0; i < log->len; i++) {
		struct log_line *line = &g_array_index(log, struct log_line, i);

		for (const struct log_pattern *pattern = patterns; pattern->hint; pattern++) {
			g_autoptr(GMatchInfo) groups = NULL;

			if (!strstr(line->text, pattern->hint) ||
			    !g_regex_match(compiled(pattern->regex), line->text, 0, &groups))
				continue;
			take(context, &(struct log_match){ findings, line, groups, log });
			break;
		}
	}
}

void log_search(struct findings *findings, const struct log_pattern *patterns, log_take_fn *take,
		void *context)
{
	log_search_in(findings, findings->evidence->log, patterns, take, context);
}

const char *log_group(const struct log_match *match, const char *name)
{
	g_autofree char *text = g_match_info_fetch_named(match->groups, name);

	return text && *text ? findings_printf(match->findings, "%s", text) : NULL;
}

static bool continues(const struct log_line *line)
{
	return line[0].at.recording == line[1].at.recording &&
	       line[1].at.time - line[0].at.time <= REPORT_PAUSE_MAX &&
	       !g_str_has_prefix(line->text, REPORT_END);
}

const struct log_line *log_report_end(const struct log_match *match)
{
	const GArray *log = match->log;
	const struct log_line *last = match->line;

	while (last < &g_array_index(log, struct log_line, log->len - 1) &&
	       last - match->line < REPORT_LINES_MAX && continues(last))
		last++;
	return last;
}

void log_explain(const struct log_match *match)
{
	const struct log_line *last = log_report_end(match);

	for (struct log_line *line = match->line; line <= last; line++)
		line->is_explained = true;
}

const char *log_find_in_report(const struct log_match *match, const char *regex)
{
	const struct log_line *last = log_report_end(match);

	for (const struct log_line *line = match->line; line <= last; line++) {
		g_autoptr(GMatchInfo) groups = NULL;
		g_autofree char *text = NULL;

		if (!g_regex_match(compiled(regex), line->text, 0, &groups))
			continue;
		text = g_match_info_fetch(groups, 1);
		return findings_printf(match->findings, "%s", text);
	}
	return NULL;
}

const char *log_shape(struct findings *findings, const char *text)
{
	static const char number[] = "\\b(?:0x[0-9a-f]+|[0-9a-f]{8,}\\b|\\d[0-9a-f]*\\b|\\d+)";
	g_autofree char *shape = g_regex_replace_literal(compiled(number), text, -1, 0, "#", 0,
							 NULL);

	return findings_printf(findings, "%s", shape ?: text);
}
