// SPDX-License-Identifier: MIT
#include "core/text/argument_copies.h"

#include "core/text/syscall_table.h"

#define for_each_copy(type, copy, copies) \
	for (type *copy = (copies)->all; (copy) < (copies)->all + ARGUMENT_COPIES; (copy)++)

u32 argument_tid(const struct record *record)
{
	size_t size;
	const struct note *note = record->type == NOTE_ARGUMENT ? note_of(record, &size) : NULL;

	return note ? note->a : 0;
}

const struct argument_copy *copies_find(const struct argument_copies *copies,
					const struct open_call *open, enum argument_kind kind,
					u64 pointer)
{
	if (!open->has_copies)
		return NULL;
	for_each_copy(const struct argument_copy, copy, copies)
		if (copy->owner == open && copy->kind == kind && copy->pointer == pointer)
			return copy;
	return NULL;
}

void copies_release(struct argument_copies *copies, const struct open_call *open)
{
	for_each_copy(struct argument_copy, copy, copies)
		if (copy->owner == open)
			copy->owner = NULL;
}

static struct argument_copy *free_or_oldest(struct argument_copies *copies)
{
	struct argument_copy *oldest = copies->all;

	for_each_copy(struct argument_copy, copy, copies) {
		if (!copy->owner)
			return copy;
		if (copy->time < oldest->time)
			oldest = copy;
	}
	return oldest;
}

/* The kernel also copies names that are in no argument, as those of io_uring's requests are. */
static bool has_argument(const struct open_call *open, u64 pointer)
{
	for (unsigned int i = 0; i < CALL_ARGUMENTS; i++)
		if (open->arguments[i] == pointer)
			return true;
	return false;
}

bool copies_add(struct argument_copies *copies, struct open_call *open, const struct record *record)
{
	size_t size;
	const struct note *note = note_of(record, &size);
	u32 kind = note->a >> ARGUMENT_KIND_SHIFT;
	struct argument_copy *copy;

	if (!open->entered || kind > ARGUMENT_ADDRESS ||
	    (note->b && !has_argument(open, note->b)) || copies_find(copies, open, kind, note->b))
		return false;
	/* An earlier call in the same place may have ended unseen. */
	if (!open->has_copies)
		copies_release(copies, open);
	open->has_copies = true;
	copy = free_or_oldest(copies);
	copy->owner = open;
	copy->time = record->sample.time;
	copy->pointer = note->b;
	copy->kind = kind;
	copy->size = min(size, ARGUMENT_SIZE_MAX);
	memcpy(copy->data, note->data, copy->size);
	return true;
}
