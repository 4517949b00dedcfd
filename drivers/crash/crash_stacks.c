// SPDX-License-Identifier: MIT
#include "drivers/crash/crash_stacks.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/lib/byte_order.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/proc/proc.h"

#define SIGNAL_STACK_MAX (64 * MIB)
/* With the largest vector registers. */
#define SIGNAL_FRAME_MAX (32 * KIB)
/* Each piece is read with what follows it, as far as a ucontext's stack pointer can lie. */
#define PIECE	(2 * KIB)
#define OVERLAP 512

static int take_mapping(void *context, const char *line)
{
	struct crash_stack_part *part = context;
	struct mmap2_body body;

	/* Reading a shared mapping could disturb a device. */
	if (!part->end && proc_parse_map(line, &body) && body.prot & PROT_WRITE &&
	    body.flags == MAP_PRIVATE && body.start + body.length > part->sp) {
		part->start = body.start;
		part->end = body.start + body.length;
	}
	return 0;
}

static bool measure(struct crash_stack_part *part, u32 tid)
{
	u32 room = CRASH_STACK_MAX - part->base;

	file_each_line(take_mapping, part, "/proc/%u/maps", tid);
	if (part->end && part->start < part->sp + room)
		part->size = min(part->end - part->sp, room);
	return part->size;
}

/*
 * The kernel puts a ucontext at the top of a signal stack: a null link, the bounds of that stack,
 * and further on the registers. If @link is one that lies at @address, this returns the stack
 * pointer in it, and sets @top.
 */
static u64 interrupted_sp(const struct arch_dump *arch, const u8 *link, u64 address, u64 sp,
			  u64 *top)
{
	size_t word = arch->abi->word_size;
	const u8 *bounds = link + word;
	u64 start = load_bytes(bounds, word);
	u64 size = load_bytes(bounds + arch->stack_size_word * word, word);
	u64 saved = load_bytes(bounds + arch->saved_sp_word * word, word);

	*top = (start + size) & -word;
	if (load_bytes(link, word) || size > SIGNAL_STACK_MAX || sp - start >= size ||
	    *top - address > SIGNAL_FRAME_MAX || saved - start < size)
		return 0;
	return saved;
}

void crash_stacks_find(struct crash_stack_part *parts, const struct arch_dump *arch,
		       const struct crash_head *head, int memory)
{
	struct crash_stack_part *first = parts, *second = parts + 1;
	u8 piece[PIECE + OVERLAP];
	u64 top;

	first->sp = head->sp;
	measure(first, head->tid);
	for (u32 at = 0; at < first->size; at += head->word_size) {
		if (!(at % PIECE)) {
			memset(piece, 0, sizeof(piece));
			if (pread(memory, piece, min(sizeof(piece), first->size - at),
				  (off_t)(first->sp + at)) < 0)
				return;
		}
		second->sp = interrupted_sp(arch, piece + at % PIECE, first->sp + at, first->sp,
					    &top);
		if (!second->sp || top - first->sp > first->size)
			continue;
		second->base = top - first->sp;
		if (measure(second, head->tid)) {
			first->size = second->base;
			first->end = top;
			return;
		}
		*second = (struct crash_stack_part){ 0 };
	}
}
