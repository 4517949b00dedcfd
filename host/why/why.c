// SPDX-License-Identifier: MIT
/* mote-host why */
#include "core/lib/message.h"
#include "host/registry.h"
#include "host/sched/wall.h"
#include "host/why/noise.h"

static bool as_json;
static const char *span;

static const struct option_entry options[] = {
	OPTION(STRING, "", "span", "NAME", &span,
	       "explain the longest span of this name; globs work"),
	OPTION(FLAG, "", "json", "", &as_json, "print JSON"),
	OPTION_END,
};

static bool has_waits(const struct session *session)
{
	return session_has_waits(session) || session_has_switches(session);
}

static int draw_up(struct account **account, struct session *session, struct period period,
		   struct sched_actor task)
{
	struct lives lives;
	int error = lives_read(&lives, session, period);

	if (!error)
		*account = account_of(&lives, task);
	lives_clear(&lives);
	return error;
}

/* The tracers name the task that was in the way, and the waits tell what it did. */
static int follow_noise(struct answer *answer, struct session *session)
{
	struct cause *cause = account_cause(answer->account, 0);
	int error;

	if (!cause->other.tid || !has_waits(session))
		return 0;
	error = draw_up(&cause->other_account, session, answer->subject.period, cause->other);
	if (!error)
		cause->other.prio = cause->other_account->task.prio;
	return error;
}

/* It leaves the account NULL if there is nothing to explain. */
static int explain(struct answer *answer, struct session *session)
{
	const struct why_subject *subject = &answer->subject;
	int error = span ? 0 : noise_explain(answer, session);

	if (error || answer->account)
		return error ?: follow_noise(answer, session);
	if (selection_is_plural() && !has_waits(session))
		return 0;
	error = session_require_waits(session) ?: subject_choose(&answer->subject, session, span);
	if (error || !subject->task.name)
		return error;
	return draw_up(&answer->account, session, subject->period, subject->task);
}

/* Of several recordings, the one with the longest subject is explained. */
static int take_session(void *context, struct session *session)
{
	struct answer *best = context, answer = { .recording = session_recording(session)->number };
	int error = explain(&answer, session);

	if (!answer.account || (best->account && answer.account->time <= best->account->time)) {
		account_free(answer.account);
		return error;
	}
	if (session_is_dated(session))
		answer.date = session_wall_time(session, answer.subject.period.first);
	account_free(best->account);
	*best = answer;
	return error;
}

static int refuse(const char *path)
{
	if (span)
		return fail(ENODATA, "%s has no span '%s'%s\n'mote-host report --spans' lists them",
			    path, span, filters_given() ? " that passes the filters" : "");
	return fail(ENODATA,
		    "%s has no waits of a task that passes the filters\n"
		    "'mote-host report --wall --sort task,tid' lists the tasks",
		    path);
}

static int run(int argc, char **argv)
{
	struct answer answer = { 0 };
	int error = sessions_of_argument(argc, argv, take_session, &answer);

	if (!error && !answer.account)
		error = refuse(argv[0]);
	else if (!error)
		(as_json ? answer_print_json : answer_print_text)(&answer);
	account_free(answer.account);
	return error;
}

static const struct command why_command = {
	.name = "why",
	.usage = "FILE",
	.summary = "say why a task was late: split its time by cause, and follow the wakers",
	.options = OPTION_TABLES(options, VIEW_OPTIONS),
	.run = run,
};
HOST_COMMAND(why_command);
