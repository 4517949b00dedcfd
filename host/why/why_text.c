// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "host/session/units.h"
#include "host/why/answer.h"

#define INDENT	      4
#define KERNEL_FRAMES 4
#define USER_FRAMES   8
/* Of the causes of a task that was waited for. */
#define LEAST_PERCENT 1
/* The width of a cause's time, share and kind. */
#define COLUMNS 31

/* The innermost frames of the kernel, and those of the program. */
static void print_stack(const struct stack *stack, int indent)
{
	unsigned int shown[2] = { 0 };
	const char *separator = "";

	printf("%*s", indent + COLUMNS, "");
	for (unsigned int i = stack_past_scheduler(stack); i < stack->depth; i++) {
		const struct frame *frame = stack->frames[i];
		unsigned int limit = frame->kernel ? KERNEL_FRAMES : USER_FRAMES;

		if (shown[frame->kernel] <= limit)
			printf("%s%s", separator,
			       shown[frame->kernel] < limit ? frame->function : "...");
		shown[frame->kernel]++;
		separator = " < ";
	}
	putchar('\n');
}

static void describe(const struct cause *cause, GString *text)
{
	if (cause->count)
		g_string_append(text, as_count(cause->count, "wait").text);
	if (cause->function)
		g_string_append_printf(text, cause->count ? " in %s" : "most of all in %s",
				       cause->function);
	if (cause->kind == TIME_LOST)
		g_string_append(text, "records were lost");
	if (cause->kind == TIME_UNKNOWN)
		g_string_append(text, "the recording does not say");
	if (text->len && (cause->other.name || cause->is_open))
		g_string_append(text, "; ");
	cause_other_text(cause, text);
	if (cause->other_is_untraced)
		g_string_append(text, ", which only -a would have traced");
}

static void print_account(const struct account *account, int indent)
{
	for (guint i = 0; i < account->causes->len; i++) {
		const struct cause *cause = account_cause(account, i);
		const struct account *next = cause->other_account;
		double share = percent(cause->time, account->time);
		g_autoptr(GString) text = g_string_new(NULL);

		if (indent && share < LEAST_PERCENT)
			break;
		describe(cause, text);
		printf("%*s%9s %6.1f%%  %-*s%s\n", indent, "", as_duration(cause->time).text, share,
		       text->len ? 12 : 0, time_kind_names[cause->kind], text->str);
		if (cause->stack && share >= FOLLOWED_PERCENT)
			print_stack(cause->stack, indent);
		if (!next)
			continue;
		printf("%*s%s (%u) in those %s:\n", indent + INDENT + 2, "", next->task.name,
		       next->task.tid, as_duration(next->time).text);
		print_account(next, indent + INDENT);
	}
}

static void print_subject(const struct answer *answer)
{
	const struct why_subject *subject = &answer->subject;
	const struct sched_actor *task = &answer->account->task;

	if (subject->kind == SUBJECT_SPAN)
		printf("The span \"%s\" of", subject->span);
	else if (subject->kind == SUBJECT_WAIT)
		printf("The longest wait of");
	else if (subject->kind != SUBJECT_PERIOD)
		printf("The worst latency of");
	else
		printf("The time of");
	printf(" %s (%u): %s%s, from %s to %s", task->name, task->tid,
	       subject->is_open ? "at least " : "", as_duration(answer->account->time).text,
	       as_seconds(subject->period.first, false).text,
	       as_seconds(subject->period.last, false).text);
	if (answer->date)
		printf(" (%s)", as_short_date(answer->date).text);
	putchar('\n');
}

void answer_print_text(const struct answer *answer)
{
	g_autoptr(GString) sentence = g_string_new(NULL);

	answer_sentence(answer, sentence);
	printf("%s.\n\n", sentence->str);
	print_subject(answer);
	print_account(answer->account, 0);
	if (answer->subject.nr_tasks > 1)
		printf("\nOf the %u tasks that match, this one waited longest. Choose with --tid.\n",
		       answer->subject.nr_tasks);
}
