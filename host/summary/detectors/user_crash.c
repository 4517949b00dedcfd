// SPDX-License-Identifier: MIT
/* A program was killed by a signal: as --crashes caught it, or else as the kernel logs it. */
#include <syslog.h>

#include "host/summary/crash_evidence.h"
#include "host/summary/log_search.h"
#include "host/summary/next_command.h"

#define WHO   "(?<task>.+?)\\[(?<pid>\\d{1,9})\\]"
#define WHERE "(?: in (?<file>[^\\[]+)\\[.*)?"

static const struct log_pattern patterns[] = {
	/* x86 */
	{ "]: segfault at ",
	  "^" WHO ": (?<what>segfault at \\w+) ip \\w+ sp \\w+ error \\w+" WHERE },
	{ "traps: ", "^traps: " WHO " (?<what>.+?) ip:\\w+ sp:\\w+ error:\\w+" WHERE },
	/* arm64 and riscv */
	{ "]: unhandled ", "^" WHO ": (?<what>unhandled .+?)" WHERE "$" },
	/* arm, with user_debug */
	{ ": unhandled page fault ", "^(?<task>.+): (?<what>unhandled page fault .+)" },
	{ "): undefined instruction",
	  "^(?<task>.+) \\((?<pid>\\d{1,9})\\): (?<what>undefined instruction.*)" },
	/* mips */
	{ "(): sending SIGSEGV to ",
	  "^do_page_fault\\(\\): sending SIGSEGV to (?<task>.+) for (?<what>invalid .+)" },
	/* Any, with kernel.print-fatal-signals. The registers that follow name the task. */
	{ "potentially unexpected fatal signal",
	  "potentially unexpected (?<what>(?<signal>fatal signal) \\d+)" },
	{},
};

/* One death may be in the log twice: as a fault, and then as a signal. */
struct latest {
	const char *task;
	struct moment at;
};

struct search {
	struct latest latest;
	GHashTable *caught; /* a set: the tasks with a caught crash, each with its recording */
};

static const char *task_in(struct findings *findings, u32 recording, const char *task)
{
	return findings_printf(findings, "%u %s", recording, task ?: "");
}

static void take(void *context, const struct log_match *match)
{
	struct findings *findings = match->findings;
	struct search *search = context;
	struct latest *latest = &search->latest;
	const char *task = log_group(match, "task"), *pid = log_group(match, "pid");
	const char *file = log_group(match, "file"), *what = log_group(match, "what");
	struct moment at = match->line->at;

	/* Only arm logs these as errors. */
	if (match->line->level <= LOG_ERR)
		log_explain(match);
	if (log_group(match, "signal")) {
		task = log_find_in_report(match, LOG_COMM);
		pid = log_find_in_report(match, " PID: (\\d{1,9}) Comm: ");
		if (latest->task && !g_strcmp0(task, latest->task) &&
		    at.recording == latest->at.recording &&
		    at.time - latest->at.time < NSEC_PER_SEC) {
			latest->task = NULL;
			return;
		}
	} else {
		*latest = (struct latest){ task, at };
	}
	/* A crash loop outruns both the log and the logbook, so lines cannot be paired one by one.
	 */
	if (!match->line->is_from_before &&
	    g_hash_table_contains(search->caught, task_in(findings, at.recording, task)))
		return;
	if (file)
		what = findings_printf(findings, "%s, in %s", what, file);
	findings_add(findings,
		     (struct finding){
			     FINDING_CRASH,
			     .key = findings_printf(findings, "%s in %s", task ?: "?", file ?: "?"),
			     .task = task,
			     .text = findings_printf(findings, "%s crashed: %s",
						     task ?: "a program", what),
			     .next = next_log(findings, match->line, pid),
			     .first = at,
		     });
}

static void add_caught(struct findings *findings, const struct caught_crash *crash,
		       GHashTable *tasks)
{
	const struct crash_identity *identity = &crash->identity;
	u32 recording = crash->at.recording;

	g_hash_table_add(tasks, (void *)task_in(findings, recording, identity->process));
	g_hash_table_add(tasks, (void *)task_in(findings, recording, identity->thread));
	findings_add(findings, (struct finding){
				       FINDING_CRASH,
				       .key = identity->key,
				       .task = identity->process,
				       .text = identity->text,
				       .next = next_crash(findings, recording, identity->pid),
				       .first = crash->at,
				       .count = crash->count,
				       .signal = identity->signal,
				       .stack = identity->stack,
			       });
}

static void user_crash(struct findings *findings, struct evidence *evidence)
{
	g_autoptr(GHashTable) caught = g_hash_table_new(g_str_hash, g_str_equal);

	for (u32 i = 0; i < evidence->crashes->len; i++)
		add_caught(findings, &g_array_index(evidence->crashes, struct caught_crash, i),
			   caught);
	log_search(findings, patterns, take, &(struct search){ .caught = caught });
}

DETECTOR(FINDING_CRASH, user_crash);
