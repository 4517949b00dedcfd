// SPDX-License-Identifier: MIT
#include "host/crash/crash_stack.h"

#include <string.h>

#include "core/lib/byte_order.h"
#include "host/session/session_replay.h"
#include "host/symbols/space.h"
#include "host/unwind/unwind.h"

const struct arch_abi *crash_abi(const struct session *session, const struct crash *crash)
{
	const struct arch_abi *abi = session_kernel(session);

	return abi && abi->word_size != crash->head->word_size ? abi->compat : abi;
}

void crash_registers(const struct crash *crash, const struct arch_abi *abi, u64 *registers)
{
	memset(registers, 0, ARCH_MAX_REGISTERS * sizeof(*registers));
	for_each_crash_word(word, crash, CRASH_REGISTER)
		if (word->slot < abi->nr_registers)
			registers[word->slot] = crash_word_value(crash, word);
	registers[abi->ip] = crash->head->ip;
	registers[abi->sp] = crash->head->sp;
}

static struct space *space_of(struct session *session, const struct crash *crash)
{
	struct space *space = NULL;

	for (u32 i = 0; i < crash->head->nr_maps; i++) {
		const struct crash_map *map = crash->maps[i];
		struct mapping mapping = { map->start,
					   map->start + min(map->length, UINT64_MAX - map->start),
					   map->offset };
		size_t id_size = min(map->id.build_id_size, BUILD_ID_MAX);

		session_find_image(session, crash->head->pid, &mapping, map->path,
				   id_size ? build_id_text(map->id.build_id, id_size) : NULL);
		space_map(&space, &mapping);
	}
	return space;
}

static const struct stack *unwind(const struct crash *crash, const struct arch_abi *abi,
				  const struct space *space)
{
	const struct crash_head *head = crash->head;
	g_autofree u8 *bytes = g_malloc0(head->stack_size + 1);
	u64 registers[ARCH_MAX_REGISTERS] = {};

	for_each_crash_word(word, crash, CRASH_STACK) {
		u64 value = crash_word_value(crash, word);
		u32 at = word->slot * head->word_size;

		if (at + head->word_size <= head->stack_size)
			store_bytes(bytes + at, value, head->word_size);
	}
	crash_registers(crash, abi, registers);
	return unwind_stopped(space, abi, registers, (struct bytes){ bytes, head->stack_size },
			      head->flags & CRASH_STACK_CUT);
}

static const struct stack *only_frame(const struct frame *frame)
{
	g_autofree struct stack *stack = g_malloc(sizeof(*stack) + sizeof(const struct frame *));

	*stack = (struct stack){ .depth = 1, .end = STACK_NO_TABLES };
	stack->frames[0] = frame;
	return stack_intern(stack);
}

/* The guesses are of use only from the place at which the tables ended. */
static void add_guesses(struct crash_stack *result, const struct crash *crash,
			const struct space *space, u64 mode_bits)
{
	const struct frame *last = result->sure->frames[result->sure->depth - 1];
	bool has_joined = last == stack_leaf(result->sure);

	for_each_crash_word(word, crash, CRASH_CALLER) {
		const struct frame *frame =
			space_frame(space, (crash_word_value(crash, word) & ~mode_bits) - 1);

		while (frame->inlined_into)
			frame = frame->inlined_into;
		if (has_joined && result->nr_guessed < CRASH_CALLERS_MAX)
			result->guessed[result->nr_guessed++] = frame;
		has_joined |= frame == last;
	}
}

struct crash_stack crash_unwind(struct session *session, const struct crash *crash)
{
	const struct arch_abi *abi = crash_abi(session, crash);
	struct space *space = space_of(session, crash);
	struct crash_stack result = { abi ? stack_intern(unwind(crash, abi, space)) :
					    only_frame(space_frame(space, crash->head->ip)) };

	if (result.sure->end != STACK_WHOLE)
		add_guesses(&result, crash, space, abi ? abi->mode_bits : 0);
	space_release(space);
	return result;
}
