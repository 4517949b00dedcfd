// SPDX-License-Identifier: MIT
#include "core/recorder/queue.h"

#include <string.h>

struct entry {
	u16 size;
	u16 flags;
};

_Static_assert(sizeof(struct entry) == QUEUE_OVERHEAD, "an entry is the overhead");

static u32 copy_in(struct queue *queue, u32 count, const void *from, size_t size)
{
	u32 at = (count - queue->origin) & (queue->size - 1);
	size_t first = min(size, queue->size - at);

	memcpy(queue->bytes + at, from, first);
	memcpy(queue->bytes, (const u8 *)from + first, size - first);
	return count + size;
}

static u32 copy_out(struct queue *queue, u32 count, void *to, size_t size)
{
	u32 at = (count - queue->origin) & (queue->size - 1);
	size_t first = min(size, queue->size - at);

	memcpy(to, queue->bytes + at, first);
	memcpy((u8 *)to + first, queue->bytes, size - first);
	return count + size;
}

void queue_push(struct queue *queue, unsigned int flags, const void *payload, size_t size)
{
	struct entry entry = { size, flags };
	u32 count = queue->pushed;

	/* Only a stall then touches the far pages, and until one they cost no memory. */
	if (count == queue->popped)
		queue->origin = count;
	count = copy_in(queue, count, &entry, sizeof(entry));
	queue->pushed = copy_in(queue, count, payload, size);
}

void queue_pop(struct queue *queue, struct block *block)
{
	struct entry entry;
	u32 count = copy_out(queue, queue->popped, &entry, sizeof(entry));

	block->header.flags = entry.flags;
	block->header.size = entry.size;
	queue->popped = copy_out(queue, count, block->payload, entry.size);
}
