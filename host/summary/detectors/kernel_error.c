// SPDX-License-Identifier: MIT
/* Errors and warnings of the kernel that are part of no other finding. */
#include <string.h>
#include <syslog.h>

#include "host/summary/log_search.h"
#include "host/summary/next_command.h"

/* These count whatever their level, and open a report. */
static const struct log_pattern patterns[] = {
	{ "WARNING: ", "^WARNING: (?:CPU: \\d+ PID: \\d+ at |.* at \\S+\\+0x)" },
	{ "page allocation failure", "^(?<task>.+): page allocation failure" },
	{ "BUG: ", "^BUG: " },
	{},
};

static void add(struct findings *findings, const struct log_line *line, const char *task)
{
	findings_add(findings,
		     (struct finding){
			     FINDING_LOG,
			     .key = log_shape(findings, line->text),
			     .task = task,
			     .text = findings_printf(findings, "the kernel logged: %s", line->text),
			     .next = next_log(findings, line, NULL),
			     .first = line->at,
			     .weight = line->level < LOG_ERR,
		     });
}

static void take(void *context, const struct log_match *match)
{
	GPtrArray *reports = context;

	if (match->line->is_explained)
		return;
	add(match->findings, match->line, log_group(match, "task"));
	g_ptr_array_add(reports, match->line);
}

/* Healthy devices log errors as they probe their hardware, and announce a reboot as an emergency.
 */
static bool is_error(const struct log_line *line)
{
	return line->level <= (line->is_from_before ? LOG_CRIT : LOG_ERR) &&
	       !g_str_has_prefix(line->text, "reboot: ") && !strstr(line->text, " cut here ");
}

static void kernel_error(struct findings *findings, struct evidence *evidence)
{
	g_autoptr(GPtrArray) reports = g_ptr_array_new();

	log_search(findings, patterns, take, reports);
	for (u32 i = 0; i < reports->len; i++)
		log_explain(
			&(struct log_match){ findings, reports->pdata[i], .log = evidence->log });
	for (u32 i = 0; i < evidence->log->len; i++) {
		const struct log_line *line = &g_array_index(evidence->log, struct log_line, i);

		if (!line->is_explained && is_error(line))
			add(findings, line, NULL);
	}
}

DETECTOR(FINDING_LOG, kernel_error);
