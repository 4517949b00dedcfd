// SPDX-License-Identifier: MIT
/* Stalls that the kernel's own watchdogs report. */
#include "host/summary/log_search.h"
#include "host/summary/next_command.h"

static const struct log_pattern patterns[] = {
	{ " blocked for more than ",
	  "INFO: task (?<task>.+):(?<pid>\\d{1,9}) (?<what>blocked) for more than " },
	{ "soft lockup",
	  "(?<what>soft lockup) - CPU#\\d+ stuck for \\d+s! \\[(?<task>.+):(?<pid>\\d{1,9})\\]" },
	{ "hard LOCKUP", "(?<what>hard LOCKUP)" },
	{ "detected", "INFO: (?<what>rcu)_\\w+ (?:self-)?detected (?:expedited )?stall" },
	{ "workqueue lockup", "(?<what>workqueue lockup)" },
	{},
};

static void take(void *context, const struct log_match *match)
{
	struct findings *findings = match->findings;
	const char *task = log_group(match, "task");

	log_explain(match);
	findings_add(findings,
		     (struct finding){
			     FINDING_STALL,
			     .key = findings_printf(findings, "%s %s", log_group(match, "what"),
						    task ?: "?"),
			     .task = task,
			     .text = findings_printf(findings, "the kernel logged: %s",
						     match->line->text),
			     .next = next_log(findings, match->line, log_group(match, "pid")),
			     .first = match->line->at,
		     });
}

static void lockup(struct findings *findings, struct evidence *evidence)
{
	log_search(findings, patterns, take, NULL);
}

DETECTOR(FINDING_STALL, lockup);
