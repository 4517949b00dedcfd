// SPDX-License-Identifier: MIT
#include <jansson.h>

#include "host/why/answer.h"

static json_t *causes_as_json(const struct account *account);

static json_t *stack_as_json(const struct stack *stack)
{
	json_t *frames = json_array();

	for (unsigned int i = stack ? stack_past_scheduler(stack) : 0; stack && i < stack->depth;
	     i++)
		json_array_append_new(frames, json_string(stack->frames[i]->function));
	return frames;
}

static json_t *prio_as_json(s32 prio)
{
	return prio == WAIT_NO_PRIO ? NULL : json_integer(prio);
}

static json_t *other_as_json(const struct cause *cause)
{
	const struct sched_actor *other = &cause->other;
	const struct account *account = cause->other_account;

	if (!other->tid && cause->kind != TIME_RUNNABLE)
		return json_pack("{ss sI}", "interrupt", other->name, "time_ns",
				 (json_int_t)cause->other_time);
	return json_pack("{ss sI so* sI sb so*}", "task", other->name, "tid",
			 (json_int_t)other->tid, "prio",
			 prio_as_json(account ? account->task.prio : other->prio), "time_ns",
			 (json_int_t)cause->other_time, "untraced", cause->other_is_untraced,
			 "causes", account ? causes_as_json(account) : NULL);
}

static json_t *causes_as_json(const struct account *account)
{
	json_t *causes = json_array();

	for (guint i = 0; i < account->causes->len; i++) {
		const struct cause *cause = account_cause(account, i);
		json_t *object =
			json_pack("{ss sI sI ss* so sb}", "kind", time_kind_names[cause->kind],
				  "time_ns", (json_int_t)cause->time, "waits",
				  (json_int_t)cause->count, "function", cause->function, "stack",
				  stack_as_json(cause->stack), "open", cause->is_open);

		if (cause->other.name)
			json_object_set_new(object, "by", other_as_json(cause));
		json_array_append_new(causes, object);
	}
	return causes;
}

void answer_print_json(const struct answer *answer)
{
	static const char *const kinds[] = {
		[SUBJECT_PERIOD] = "period",   [SUBJECT_SPAN] = "span",
		[SUBJECT_WAIT] = "wait",       [SUBJECT_TIMERLAT] = "timerlat",
		[SUBJECT_OSNOISE] = "osnoise",
	};
	const struct why_subject *subject = &answer->subject;
	const struct account *account = answer->account;
	g_autoptr(GString) sentence = g_string_new(NULL);
	json_t *root;

	answer_sentence(answer, sentence);
	root = json_pack("{ss ss ss* ss sI so* sI sI sI sI sb sb so}", "text", sentence->str,
			 "subject", kinds[subject->kind], "span", subject->span, "task",
			 account->task.name, "tid", (json_int_t)account->task.tid, "prio",
			 prio_as_json(account->task.prio), "recording",
			 (json_int_t)answer->recording, "start_ns",
			 (json_int_t)subject->period.first, "end_ns",
			 (json_int_t)subject->period.last, "time_ns", (json_int_t)account->time,
			 "open", subject->is_open, "priority_inversion",
			 answer_is_inversion(answer), "causes", causes_as_json(account));
	if (answer->date)
		json_object_set_new(root, "date_ns", json_integer((json_int_t)answer->date));
	json_dumpf(root, stdout, JSON_INDENT(2));
	putchar('\n');
	json_decref(root);
}
