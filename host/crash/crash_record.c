// SPDX-License-Identifier: MIT
#include "host/crash/crash_record.h"

#include <string.h>

#include "host/symbols/frame.h"

static bool read_maps(struct crash *crash, const char *at, const char *end)
{
	for (u32 i = 0; i < crash->head->nr_maps; i++) {
		const struct crash_map *map = (const void *)at;

		if (end - at <= (ptrdiff_t)sizeof(*map) || !memchr(map->path, 0, end - map->path))
			return false;
		crash->maps[i] = map;
		at = map->path + ALIGN_UP(strlen(map->path) + 1, sizeof(u64));
	}
	return true;
}

bool crash_read(struct crash *crash, const struct session *session, const struct record *record)
{
	size_t size = 0, maps_at;
	const struct note *note = record->type == NOTE_CRASH ? note_of(record, &size) : NULL;
	const struct crash_head *head;

	if (!note || size < sizeof(*head) || size % sizeof(u64))
		return false;
	head = (const void *)note->data;
	*crash = (struct crash){ note->a, note->b, head, (const void *)(head + 1) };
	maps_at = sizeof(*head) + head->nr_words * sizeof(struct crash_word);
	if (maps_at > size || head->nr_maps > CRASH_MAPS_MAX ||
	    head->stack_size > CRASH_STACK_MAX ||
	    (head->word_size != sizeof(u32) && head->word_size != sizeof(u64)) ||
	    !read_maps(crash, note->data + maps_at, note->data + size))
		return false;
	for (u32 i = 0; i < head->nr_words; i++)
		if (crash->words[i].map >= head->nr_maps && crash->words[i].map != CRASH_IN_STACK)
			return false;
	crash->kernel = session_kernel(session);
	crash->process = printable(head->process, COMM_SIZE);
	crash->thread = printable(head->thread, COMM_SIZE);
	return true;
}

u64 crash_word_value(const struct crash *crash, const struct crash_word *word)
{
	if (word->map == CRASH_IN_STACK)
		return crash->head->sp + (s32)word->offset;
	return crash->maps[word->map]->start + word->offset;
}
