// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/event/spec.h"
#include "core/lib/glob.h"
#include "core/lib/message.h"
#include "core/text/syscall_table.h"

void calls_init(struct calls *calls, const struct arch_abi *kernel)
{
	const struct syscall_table *table = syscall_table(kernel);
	const char *name = table->names;

	calls->kernel = kernel;
	calls->table = table;
	calls->all[0].selected = true;
	for (unsigned int i = 0; i < table->nr_calls; i++, name += strlen(name) + 1) {
		calls->all[1 + i] = (struct call){ .name = name, .selected = true };
		for (int is_32_bit = false; is_32_bit <= true; is_32_bit++) {
			u32 number = syscall_number_at(table, i, is_32_bit);

			if (number < CALL_QUICK_RANGE)
				calls->quick[is_32_bit][number] = 1 + i;
		}
	}
}

static const struct event *find_tracepoint(const struct event *events, unsigned int nr_events,
					   const char *name)
{
	for (unsigned int i = 0; i < nr_events; i++)
		if (events[i].layout.tracepoint && !strcmp(events[i].name, name))
			return &events[i];
	return NULL;
}

void calls_attach(struct calls *calls, const struct event *events, unsigned int nr_events)
{
	const struct event *enter = find_tracepoint(events, nr_events, CALL_ENTER_EVENT);
	const struct event *exit = find_tracepoint(events, nr_events, CALL_EXIT_EVENT);

	if (!enter || !exit)
		return;
	calls->enter = enter;
	calls->enter_number = tracepoint_field(enter->layout.tracepoint, "id");
	calls->arguments = tracepoint_field(enter->layout.tracepoint, "args");
	calls->exit = exit;
	calls->exit_number = tracepoint_field(exit->layout.tracepoint, "id");
	calls->result = tracepoint_field(exit->layout.tracepoint, "ret");
}

static bool matches(const struct call *call, const char *pattern)
{
	return call->name && glob_matches(pattern, call->name);
}

bool call_is(const struct call *call, const char *patterns)
{
	for (; *patterns; patterns += strlen(patterns) + 1)
		if (matches(call, patterns))
			return true;
	return false;
}

/* Copies the first word of @list, without its blanks and its !, and returns the rest. */
static const char *take_word(struct buf *word, const char *list)
{
	size_t length;

	list += strspn(list, " !");
	length = strcspn(list, ", ");
	buf_add(word, list, length);
	return list + length + strspn(list + length, ", ");
}

bool calls_select(struct calls *calls, const char **list, bool *negate)
{
	BUF(pattern, SUGGESTION_MAX);
	const char *rest = take_word(&pattern, *list);
	bool found = false;

	*negate |= (*list)[strspn(*list, " ")] == '!';
	for_each_call(call, calls)
		found |= matches(call, pattern.text);
	if (!found)
		return false;

	for_each_call(call, calls) {
		if (matches(call, pattern.text))
			call->selected = !*negate;
		else if (!calls->has_selection)
			call->selected = *negate;
	}
	calls->has_selection = true;
	*list = rest;
	return true;
}

int calls_refuse(struct calls *calls, const char *list, const char *what)
{
	BUF(word, SUGGESTION_MAX);
	struct suggestion suggestion = { .wanted = word.text };

	take_word(&word, list);
	for_each_call(call, calls)
		if (call->name)
			suggestion_offer(&suggestion, call->name);
	if (!suggestion.best[0])
		return misuse("unknown %s '%s'", what, word.text);
	return misuse("unknown %s '%s'; did you mean '%s'?", what, word.text, suggestion.best);
}

struct call *calls_find(struct calls *calls, s32 number, bool is_32_bit)
{
	if ((u32)number < CALL_QUICK_RANGE)
		return &calls->all[calls->quick[is_32_bit][number]];
	for (unsigned int i = 0; number != SYSCALL_NONE && i < calls->table->nr_calls; i++)
		if (syscall_number_at(calls->table, i, is_32_bit) == number)
			return &calls->all[1 + i];
	return &calls->all[0];
}

static s32 number_of(const struct calls *calls, const struct event *event,
		     const struct sample *sample)
{
	return tracepoint_number(event == calls->enter ? calls->enter_number : calls->exit_number,
				 sample->raw);
}

static bool is_of_32_bit_task(const struct calls *calls, const struct sample *sample)
{
	return calls->kernel &&
	       arch_of_task(calls->kernel, sample->user_abi)->word_size == sizeof(u32);
}

struct call *calls_identify(struct calls *calls, const struct event *event,
			    const struct sample *sample)
{
	return calls_find(calls, number_of(calls, event, sample), is_of_32_bit_task(calls, sample));
}

void calls_read(struct calls *calls, const struct event *event, const struct sample *sample,
		struct open_call *open)
{
	bool entered = event == calls->enter;

	*open = (struct open_call){
		.time = sample->time,
		.number = number_of(calls, event, sample),
		.pid = sample->pid,
		.tid = sample->tid,
		.is_32_bit = is_of_32_bit_task(calls, sample),
		.entered = entered,
	};
	open->call = calls_find(calls, open->number, open->is_32_bit);
	for (unsigned int i = 0; entered && i < CALL_ARGUMENTS; i++) {
		u64 value = tracepoint_element(calls->arguments, sample->raw, i);

		open->arguments[i] = open->is_32_bit ? (u32)value : value;
	}
}

s64 calls_result(const struct calls *calls, const struct open_call *open,
		 const struct sample *sample)
{
	s64 result = tracepoint_number(calls->result, sample->raw);

	return open->is_32_bit ? (s32)result : result;
}
