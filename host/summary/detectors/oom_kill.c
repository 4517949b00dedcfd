// SPDX-License-Identifier: MIT
/* Kills for lack of memory, from the log or else from their counter, with who held the memory. */
#include "host/summary/curve.h"
#include "host/summary/log_search.h"
#include "host/summary/next_command.h"

#define HOLDERS 3
/* How many readings before the kill its command shows. */
#define LEAD_UP 60
/* How long, and for how many lines of the log, a victim may still run. */
#define DYING_TIME  (10 * NSEC_PER_SEC)
#define DYING_LINES 300

static const struct log_pattern patterns[] = {
	{ "Killed process ",
	  "(?<cgroup>Memory cgroup)?.*Killed process (?<pid>\\d{1,9}) \\((?<task>.*)\\) "
	  "total-vm:\\d+kB, anon-rss:(?<anon>\\d+)kB" },
	/* Before Linux 5.1, this comes first. */
	{ ": Kill process ", "ut of memory.*: Kill process " },
	{},
};

static const struct {
	u32 column;
	const char *name;
} kernel_kinds[] = {
	{ MEMORY_TMPFS, "files in tmpfs" },
	{ MEMORY_SLAB_UNRECLAIMABLE, "the kernel's slab" },
	{ MEMORY_VMALLOC, "the kernel's vmalloc" },
	{ MEMORY_PAGE_TABLES, "page tables" },
	{ MEMORY_UNACCOUNTED, "unaccounted" },
};

struct holder {
	const char *name;
	s64 bytes;
	bool is_process;
};

static void rank(struct holder holders[HOLDERS], struct holder holder)
{
	for (u32 i = 0; i < HOLDERS; i++) {
		struct holder other = holders[i];

		if (holder.bytes > other.bytes) {
			holders[i] = holder;
			holder = other;
		}
	}
}

/* The reading that covers a kill is from after it, unless several were merged into it. */
static s64 peak(const struct subject *subject, u32 column, u32 before, u32 after)
{
	return max(subject_value(subject, column, before), subject_value(subject, column, after));
}

/* Completes a finding with the vitals of those two readings. */
static void add_holders(struct findings *findings, struct finding *finding, u32 before, u32 after)
{
	const struct evidence *evidence = findings->evidence;
	g_autoptr(GString) text = g_string_new(finding->text);
	s64 total = evidence_memory(evidence, before);
	struct holder holders[HOLDERS] = {};
	u32 first = before;

	for_each_subject(process, evidence, VITALS_PROCESS)
		rank(holders, (struct holder){ process->name,
					       peak(process, PROCESS_ANON, before, after), true });
	for_each_subject(memory, evidence, VITALS_MEMORY)
		for (size_t i = 0; i < ARRAY_SIZE(kernel_kinds); i++)
			rank(holders, (struct holder){ kernel_kinds[i].name,
						       peak(memory, kernel_kinds[i].column, before,
							    after) });
	for (u32 i = 0; i < HOLDERS && holders[i].bytes; i++)
		g_string_append_printf(text, "%s %s %s",
				       i ? "," : "; in the vitals around then:", holders[i].name,
				       as_size(holders[i].bytes).text);
	if (holders[0].bytes && total > 0)
		g_string_append_printf(text, ", of %s", as_size(total).text);
	finding->text = findings_printf(findings, "%s", text->str);
	if (!finding->task && holders[0].is_process)
		finding->task = holders[0].name;
	finding->key = finding->task ?: "?";
	while (before - first < LEAD_UP && series_time(evidence->vitals, first)->span)
		first--;
	finding->next = next_command(
		findings, findings_printf(findings, "vitals %s",
					  next_period(findings, moment_of_reading(evidence, first),
						      moment_of_reading(evidence, after))));
}

struct kills {
	u32 *logged; /* for each reading, in the time that it stands for */
	u32 next;    /* the first reading that is not before the latest line */
};

/* The kernel stops trying for a victim, so the allocation that it was in may fail. */
static void explain_last_allocation(const struct log_match *match, const char *task)
{
	g_autofree char *failure = g_strconcat(task, ": page allocation failure", NULL);
	const struct log_line *kill = match->line;
	size_t left = &g_array_index(match->log, struct log_line, match->log->len) - kill;

	for (struct log_line *line = match->line;
	     line < kill + min(left, DYING_LINES) && line->at.recording == kill->at.recording &&
	     line->at.time - kill->at.time <= DYING_TIME;
	     line++)
		line->is_explained |= g_str_has_prefix(line->text, failure);
}

static void take(void *context, const struct log_match *match)
{
	struct findings *findings = match->findings;
	const struct evidence *evidence = findings->evidence;
	const char *task = log_group(match, "task") ?: "?";
	u32 nr = evidence->vitals->readings->len;
	struct kills *kills = context;
	struct finding finding = { FINDING_OOM, task, task, .first = match->line->at };

	match->line->is_explained = true;
	if (!log_group(match, "anon"))
		return;
	explain_last_allocation(match, task);
	finding.text = findings_printf(
		findings, "%s was killed for lack of memory%s, holding %s", task,
		log_group(match, "cgroup") ? " in its cgroup" : "",
		as_amount(g_ascii_strtod(log_group(match, "anon"), NULL) * KIB, UNIT_BYTES).text);
	finding.next = next_log(findings, match->line, log_group(match, "pid"));
	while (kills->next < nr &&
	       moment_compare(moment_of_reading(evidence, kills->next), finding.first) < 0)
		kills->next++;
	if (kills->next &&
	    moment_of_reading(evidence, kills->next - 1).recording == finding.first.recording) {
		bool is_covered = kills->next < nr &&
				  series_time(evidence->vitals, kills->next)->span;

		kills->logged[kills->next] += is_covered;
		add_holders(findings, &finding, kills->next - 1, kills->next - !is_covered);
	}
	findings_add(findings, finding);
}

/* The kernel counts a kill just before it logs it, so a reading may come between the two. */
static void add_unlogged(struct findings *findings, const struct run *run, u32 *logged)
{
	struct finding finding = { FINDING_OOM, .count = run->growth };

	for (u32 i = run->first; i <= run->first + 1; i++) {
		u32 taken = min(finding.count, logged[i]);

		logged[i] -= taken;
		finding.count -= taken;
	}
	if (!finding.count || !run->first)
		return;
	finding.text = findings_printf(
		findings,
		"the kernel counted %s for lack of memory, with no line of the log to say of whom",
		as_count(finding.count, "kill").text);
	finding.first = moment_of_reading(findings->evidence, run->first - 1);
	finding.last = moment_of_reading(findings->evidence, run->first);
	add_holders(findings, &finding, run->first - 1, run->first);
	findings_add(findings, finding);
}

static void oom_kill(struct findings *findings, struct evidence *evidence)
{
	g_autofree u32 *logged = g_new0(u32, evidence->vitals->readings->len + 1);

	log_search(findings, patterns, take, &(struct kills){ logged });
	for_each_subject(system, evidence, VITALS_SYSTEM)
		for_each_run(run, system->series[SYSTEM_OOM_KILLS])
			add_unlogged(findings, run, logged);
}

DETECTOR(FINDING_OOM, oom_kill);
