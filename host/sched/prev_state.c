// SPDX-License-Identifier: MIT
#include "host/sched/prev_state.h"

#include <stdlib.h>
#include <string.h>

static const struct prev_state_bits since_4_14 = { 0xff, 0x02, 0x80, 0x30 };

/* Takes what follows the brace of a pair such as { 0x00000002, "D" }. */
static void add_letter(struct prev_state_bits *bits, const char *pair)
{
	char *rest;
	u64 bit = strtoull(pair, &rest, 0);

	rest += strspn(rest, "uUlL, ");
	if (rest[0] != '"' || !rest[1] || rest[2] != '"')
		return;
	bits->asleep |= bit;
	if (rest[1] == 'D')
		bits->blocked |= bit;
	else if (rest[1] == 'I' || rest[1] == 'N')
		bits->idle |= bit;
	else if (strchr("XZx", rest[1]))
		bits->dead |= bit;
}

struct prev_state_bits prev_state_bits_of(const char *format)
{
	const char *at = format ? strstr(format, "__print_flags(") : NULL;
	struct prev_state_bits bits = { 0 };

	while (at && (at = strchr(at, '{')))
		add_letter(&bits, ++at);
	return bits.asleep ? bits : since_4_14;
}

enum task_state prev_state_decode(const struct prev_state_bits *bits, u64 prev_state)
{
	if (prev_state & bits->dead)
		return TASK_DEAD;
	/* Before 4.14, a kernel thread that waits for work is "D|N". */
	if (prev_state & bits->blocked && !(prev_state & bits->idle))
		return TASK_BLOCKED;
	return prev_state & bits->asleep ? TASK_ASLEEP : TASK_PREEMPTED;
}
