// SPDX-License-Identifier: MIT
#include "drivers/crash/crash_words.h"

#include <signal.h>
#include <unistd.h>

#include "core/lib/byte_order.h"
#include "core/task/scrub.h"

#define PAGE (4 * KIB)

/* Where a signal was raised, the first callers are the C library's own. */
#define CALLERS_OF_FAULT 3

/* The number by which words refer to @map, or -1 if there is no room for one more. */
static int number_of(struct crashed_task *task, const struct map *map)
{
	u16 *count = &task->report->head.nr_maps;

	for (int i = 0; i < *count; i++)
		if (task->used[i] == map)
			return i;
	if (*count == CRASH_MAPS_MAX)
		return -1;
	task->used[*count] = map;
	return (*count)++;
}

static void add_site(struct crashed_task *task, u64 address, struct crash_word word)
{
	const struct arch_dump *arch = task->core->arch;
	u64 code, end = address & ~(u64)arch->abi->mode_bits, target;

	if (pread(task->memory, &code, sizeof(code), (off_t)(end - sizeof(code))) != sizeof(code))
		return;
	target = arch->call_target(le64toh(code), address);
	if (target)
		task->sites[task->nr_sites++] = (struct call_site){ end, target, word };
}

/*
 * Sets @offset if @value points into a stack. A register is shown to the user, and so is not moved
 * along with the second one.
 */
static bool is_in_stack(const struct crashed_task *task, enum crash_role role, u64 value,
			u32 *offset)
{
	for (int i = 0; i < (role == CRASH_STACK ? CRASH_STACKS : 1); i++) {
		const struct crash_stack_part *part = &task->stacks[i];

		*offset = value - part->sp + part->base;
		if (value - (part->sp - STACK_BELOW) < STACK_BELOW + part->size + STACK_ABOVE &&
		    value <= part->end && part->end)
			return true;
	}
	return false;
}

/* Returns false if @value should be kept, and there is no room for it. */
static bool add_word(struct crashed_task *task, enum crash_role role, u32 slot, u64 value)
{
	const struct arch_abi *abi = task->core->arch->abi;
	const struct map *highest = &task->maps.maps[task->code], *map = NULL;
	struct crash_head *head = &task->report->head;
	struct crash_word word = { 0, slot, CRASH_IN_STACK, role };

	if (!is_in_stack(task, role, value, &word.offset)) {
		int number;

		value &= arch_code_mask(abi, highest->start + highest->length - 1) | abi->mode_bits;
		map = value ? maps_find(&task->maps, task->code, value) : NULL;
		/* No call returns to a start. The auxiliary vector has that of the vDSO. */
		if (!map || (role == CRASH_STACK && value == map->start))
			return true;
		number = number_of(task, map);
		if (number < 0)
			return false;
		word = (struct crash_word){ value - map->start, slot, number, role };
	}
	if (head->nr_words == CRASH_WORDS_MAX)
		return false;
	task->report->words[head->nr_words++] = word;
	/* The auxiliary vector has the program's entry too, which may follow a call that never
	 * returns. */
	if (map && (role == CRASH_STACK || (int)slot == abi->lr) && value != task->entry)
		add_site(task, value, word);
	return true;
}

/* Returns how many bytes it has dealt with. After an overflow the first are not mapped. */
static u32 add_stack(struct crashed_task *task, const struct crash_stack_part *part)
{
	u32 word = task->report->head.word_size,
	    at = ALIGN_UP(max(part->start, part->sp) - part->sp, word);
	u8 page[PAGE];

	while (at + word <= part->size) {
		ssize_t size = pread(task->memory, page, min(part->size - at, PAGE),
				     (off_t)(part->sp + at));

		if (size < (ssize_t)word)
			break;
		for (const u8 *next = page; next + word <= page + size; next += word, at += word)
			if (!add_word(task, CRASH_STACK, (part->base + at) / word,
				      load_bytes(next, word)))
				return at;
	}
	return at;
}

static void add_callers(struct crashed_task *task)
{
	struct crash_head *head = &task->report->head;
	const struct call_site *site = task->sites, *end = site + task->nr_sites;
	const struct map *first = maps_find(&task->maps, task->code, head->ip);
	int map = first ? number_of(task, first) : -1;
	u64 address = head->ip;

	for (int i = 0; i < (head->code > 0 ? CALLERS_OF_FAULT : CRASH_CALLERS_MAX); i++, site++) {
		site = call_site_find(site, end, address, map);
		if (!site)
			break;
		address = site->address;
		map = site->word.map;
		task->report->words[head->nr_words++] = (struct crash_word){ site->word.offset, i,
									     map, CRASH_CALLER };
	}
}

void crash_words_collect(struct crashed_task *task)
{
	const struct arch_abi *abi = task->core->arch->abi;
	struct crash_head *head = &task->report->head;
	const struct crash_stack_part *part = task->stacks;
	u32 size;

	if (!task->code)
		return;
	/* It tells the host how wide addresses are, and so which bits are a signature. */
	number_of(task, &task->maps.maps[task->code]);
	add_word(task, CRASH_REGISTER, abi->ip, head->ip);
	for (int bit = 0; bit < abi->nr_registers; bit++)
		if (bit != abi->ip)
			add_word(task, CRASH_REGISTER, bit, task->core->registers[bit]);
	if (!part->size)
		return;
	if (head->signal == SIGSEGV && head->code > 0 && head->address < part->start &&
	    head->address + PAGE >= head->sp)
		head->flags |= CRASH_OVERFLOW;
	size = add_stack(task, part);
	if (size == part->size && part[1].size)
		size = add_stack(task, ++part);
	head->stack_size = part->base + size;
	if (part->sp + size < part->end)
		head->flags |= CRASH_STACK_CUT;
	add_callers(task);
}
