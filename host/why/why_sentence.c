// SPDX-License-Identifier: MIT
#include "host/session/units.h"
#include "host/why/answer.h"

#define FIRST_NORMAL_PRIO 100

static const struct cause *largest(const struct account *account)
{
	return account && account->causes->len ? account_cause(account, 0) : NULL;
}

static void add_function(GString *text, const char *before, const char *function)
{
	if (function)
		g_string_append_printf(text, "%s%s", before, function);
}

static void add_short_waits(GString *text, const struct cause *cause, const char *time)
{
	g_string_append_printf(text, "spent %s in short waits", time);
	if (!cause->stack)
		return;
	g_string_append_printf(text, ", by their samples mostly of the kind \"%s\"",
			       time_kind_names[sleep_kind(cause->stack)]);
	add_function(text, " in ", stack_system_call(cause->stack));
}

/* Without its subject. */
static void add_cause(GString *text, const struct cause *cause, bool is_first)
{
	static const char *const objects[NR_TIME_KINDS] = {
		[TIME_RUNNABLE] = " for a CPU",
		[TIME_LOCK] = " for a lock",
		[TIME_IO] = " for I/O",
		[TIME_FAULT] = " in page faults",
		[TIME_TIMER] = " for its timer's interrupt",
		[TIME_WAIT] = ", at an unknown place",
	};
	struct phrase time = as_duration(cause->time);
	bool by_call = cause->kind == TIME_IO || cause->kind == TIME_SLEEP;

	if (by_call && cause->function && !is_first) {
		g_string_append_printf(text, "was in %s for %s", cause->function, time.text);
	} else if (objects[cause->kind]) {
		g_string_append_printf(text, "waited %s%s", time.text, objects[cause->kind]);
		add_function(text, " in ", by_call ? cause->function : NULL);
	} else if (cause->kind == TIME_SLEEP) {
		g_string_append_printf(text, "slept for %s", time.text);
		add_function(text, " in ", cause->function);
	} else if (cause->kind == TIME_RUNNING) {
		g_string_append_printf(text, "ran for %s", time.text);
		add_function(text, ", most of all in ", cause->function);
	} else if (cause->kind == TIME_INTERRUPTS) {
		g_string_append_printf(text, "lost %s to interrupts", time.text);
	} else if (cause->kind == TIME_SHORT) {
		add_short_waits(text, cause, time.text);
	} else {
		g_string_append_printf(text, "cannot be accounted for during %s, %s", time.text,
				       cause->kind == TIME_LOST ?
					       "as records were lost" :
					       "of which the recording says nothing");
	}
}

static void add_holder(GString *text, const struct cause *cause)
{
	const struct sched_actor *holder = &cause->other;

	g_string_append_printf(text, "the CPU was held for %s by %s",
			       as_duration(cause->other_time).text, holder->name);
	if (holder->prio < 0)
		g_string_append(text, " (SCHED_DEADLINE)");
	else if (holder->prio < FIRST_NORMAL_PRIO)
		g_string_append_printf(text, " (real-time priority %d)",
				       FIRST_NORMAL_PRIO - 1 - holder->prio);
}

void cause_other_text(const struct cause *cause, GString *text)
{
	const struct sched_actor *other = &cause->other;
	bool has_all = cause->other_time >= cause->time - cause->time / 10;

	if (!other->name) {
		if (cause->is_open)
			g_string_append(text, "it was not seen to end");
	} else if (cause->kind == TIME_RUNNABLE) {
		add_holder(text, cause);
	} else if (cause->kind == TIME_INTERRUPTS) {
		g_string_append_printf(text, "most of all to %s", other->name);
	} else {
		if (has_all || cause->kind == TIME_SHORT)
			g_string_append(text, "woken by ");
		else
			g_string_append_printf(text, "after %s of that, woken by ",
					       as_duration(cause->other_time).text);
		if (other->tid)
			g_string_append(text, other->name);
		else if (strcmp(other->name, SOME_INTERRUPT) != 0)
			g_string_append_printf(text, "the interrupt %s", other->name);
		else
			g_string_append(text, "an interrupt");
	}
}

bool answer_is_inversion(const struct answer *answer)
{
	bool has_lock = false;

	for (const struct cause *cause = largest(answer->account); cause;
	     cause = largest(cause->other_account)) {
		if (cause->kind == TIME_RUNNABLE)
			return has_lock && cause->other.tid && cause->other.prio != WAIT_NO_PRIO &&
			       cause->other.prio > answer->account->task.prio;
		has_lock |= cause->kind == TIME_LOCK;
	}
	return false;
}

void answer_sentence(const struct answer *answer, GString *text)
{
	const struct cause *first = largest(answer->account);

	g_string_append_printf(text, "%s ", answer->account->task.name);
	if (!first)
		g_string_append(text, "took no time");
	for (const struct cause *cause = first; cause; cause = largest(cause->other_account)) {
		if (cause != first)
			g_string_append(text, ", which ");
		add_cause(text, cause, cause == first);
		if (cause->other.name || cause->is_open)
			g_string_append(text, cause->kind == TIME_INTERRUPTS ? ", " : "; ");
		cause_other_text(cause, text);
		if (cause->other_is_untraced)
			g_string_append(text, ", which was not traced");
	}
	if (answer_is_inversion(answer))
		g_string_append(text, ". That is a priority inversion");
}
