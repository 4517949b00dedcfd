// SPDX-License-Identifier: MIT
/* A service that keeps ending and being started again, and a crash that only its status tells of.
 */
#include <signal.h>
#include <sys/wait.h>

#include "host/summary/next_command.h"
#include "host/summary/program_ends.h"

/* Ends in a row. A script may also be trying a job a few times. */
#define UNDER_SUPERVISOR 3
#define UNDER_OTHERS	 5
/* Under those, what is briefer is a question that a script keeps asking. 1 is the usual "no". */
#define LEAST_LIFE	 (100 * NSEC_PER_MSEC)
#define LEAST_LIFE_FOR_1 NSEC_PER_SEC
/* What ran this long and was then asked to stop was restarted on purpose. */
#define SETTLED_LIFE (600 * NSEC_PER_SEC)
/* A shell exits with this, plus the signal that killed its last command. */
#define SHELL_SIGNAL 128

static const char *const supervisors[] = { "runsv",	      "s6-supervise", "supervise",
					   "supervise-daemo", "supervisord",  "systemd",
					   "procd",	      "init",	      NULL };
/* They wait, and then fail, in healthy scripts. */
static const char *const waiters[] = {
	"sleep", "usleep", "timeout", "ping", "ping6", "arping", NULL
};

static bool is_fault(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
	       signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

static int signal_of(const struct exits *exits)
{
	return WIFSIGNALED(exits->status) ? local_signal(exits->kernel, WTERMSIG(exits->status)) :
					    0;
}

static int signal_under_shell(const struct exits *exits)
{
	int number = WEXITSTATUS(exits->status) - SHELL_SIGNAL;

	return number > 0 ? local_signal(exits->kernel, number) : 0;
}

/* @task may be NULL, for any. */
static bool has_finding(const struct findings *findings, enum finding_kind kind, const char *task)
{
	for (u32 i = 0; i < findings->list->len; i++) {
		const struct finding *finding = findings->list->pdata[i];

		if (finding->kind == kind && (!task || !g_strcmp0(finding->task, task)))
			return true;
	}
	return false;
}

static bool is_crash(const struct logged_exits *each, void *unused)
{
	return is_fault(signal_of(&each->exits));
}

static bool is_failure(const struct logged_exits *each, void *unused)
{
	const struct exits *exits = &each->exits;
	int signal = signal_of(exits);

	if (!exits->status || signal == SIGPIPE || is_fault(signal) ||
	    is_fault(signal_under_shell(exits)))
		return false;
	return (signal != SIGTERM && signal != SIGINT && signal != SIGHUP) ||
	       exits->lifetime / exits->count < SETTLED_LIFE;
}

static bool is_out_of_memory(const struct findings *findings, const struct exits *exits)
{
	if (signal_of(exits) == SIGKILL)
		return has_finding(findings, FINDING_OOM, exits->comm);
	return signal_under_shell(exits) == SIGKILL && has_finding(findings, FINDING_OOM, NULL);
}

static bool is_restarted(const struct exits *exits)
{
	u64 least = WEXITSTATUS(exits->status) == 1 ? LEAST_LIFE_FOR_1 : LEAST_LIFE;

	if (exits->ppid == 1 || g_strv_contains(supervisors, exits->parent))
		return exits->in_a_row >= UNDER_SUPERVISOR;
	return exits->in_a_row >= UNDER_OTHERS && !g_strv_contains(waiters, exits->comm) &&
	       (signal_of(exits) == SIGKILL || exits->lifetime / exits->count >= least);
}

static struct finding finding_of(struct findings *findings, const struct logged_exits *sum)
{
	return (struct finding){
		FINDING_CRASH,
		.task = sum->exits.comm,
		.next = next_ends(findings, sum->exits.comm),
		.first = sum->first,
		.last = sum->last,
		.count = sum->exits.count,
	};
}

static void add_crashes(struct findings *findings, const GArray *sums)
{
	g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct finding));

	for (u32 i = 0; i < min(sums->len, FINDINGS_MAX); i++) {
		const struct logged_exits *sum = &g_array_index(sums, struct logged_exits, i);
		const char *comm = sum->exits.comm;
		struct finding finding;

		if (has_finding(findings, FINDING_CRASH, comm))
			continue;
		finding = finding_of(findings, sum);
		finding.key = findings_printf(findings, "%s in ?", comm);
		finding.text = findings_printf(findings, "%s crashed: it %s", comm,
					       as_exit_status(&sum->exits).text);
		g_array_append_val(found, finding);
	}
	for (u32 i = 0; i < found->len; i++)
		findings_add(findings, g_array_index(found, struct finding, i));
}

static void add_restarts(struct findings *findings, const struct logged_exits *sum)
{
	const struct exits *exits = &sum->exits;
	struct finding finding;

	if (!is_restarted(exits) || is_out_of_memory(findings, exits))
		return;
	finding = finding_of(findings, sum);
	finding.key = findings_printf(findings, "restarts of %s", exits->comm);
	finding.text = findings_printf(
		findings, "%s keeps being restarted by %s: it %s, after %s on average", exits->comm,
		*exits->parent ? exits->parent : "its parent", as_exit_status(exits).text,
		as_duration(exits->lifetime / exits->count).text);
	/* Below any crash. Of several statuses, the commonest gives the words. */
	finding.weight = -1.0 / (double)exits->count;
	findings_add(findings, finding);
}

static void restarts(struct findings *findings, struct evidence *evidence)
{
	g_autoptr(GArray) crashes = program_ends(evidence, is_crash, NULL);
	g_autoptr(GArray) failures = program_ends(evidence, is_failure, NULL);

	add_crashes(findings, crashes);
	for (u32 i = 0; i < min(failures->len, FINDINGS_MAX); i++)
		add_restarts(findings, &g_array_index(failures, struct logged_exits, i));
}

/* It runs after the detectors of crashes and OOM kills, which say more of the same deaths. */
DETECTOR(FINDING_GROWTH, restarts);
