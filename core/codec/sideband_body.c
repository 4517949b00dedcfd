// SPDX-License-Identifier: MIT
/* The bodies of side-band records. One of an unknown type or an odd size is coded as text. */
#include "core/codec/parts.h"
#include "core/codec/value.h"
#include "core/record/note.h"

/* Two pids or tids to a word. */
static void code_pids(struct codec *c, u32 *pids, u32 nr)
{
	for (u32 i = 0; i < nr; i++)
		STORE(c, pids[i], htole32(code_pid(c, mix(c->event, i), le32toh(pids[i]))));
}

/* Little-endian, and likely to be whole pages. */
static u64 code_pages(struct codec *c, u32 key, u32 backoff, u64 *field)
{
	u64 pages = code_guessed(c, &(struct hint){ CTX_MAP, key, backoff },
				 to_pages(le64toh(*field)));

	STORE(c, *field, htole64(from_pages(pages)));
	return pages;
}

/* The path says what the rest will be, if the file has been mapped before. */
static void code_mapping(struct codec *c, struct mmap_body *map, u32 path_at, u32 size)
{
	struct model *model = &c->model;
	u32 path = code_name(c, model->mapping, (u8 *)map + path_at, size - path_at);
	u32 key = mix64(path, code_pages(c, path + model->mapping, path, &map->length));
	u64 start = le64toh(map->start), last_page = model->map_end >> PAGE_BITS, page;

	model->mapping = mix64(key, code_pages(c, key, 0, &map->offset));
	if (path_at > sizeof(*map)) {
		struct mmap2_body *map2 = (struct mmap2_body *)map;

		code_name(c, path, (u8 *)&map2->file, sizeof(map2->file));
		code_name(c, key, (u8 *)&map2->prot, sizeof(map2->prot) + sizeof(map2->flags));
	}

	/* Libraries keep their distances from each other, wherever the first of them is put. */
	page = last_page +
	       code_keyed(c, CTX_DISTANCE, model->mapping, (start >> PAGE_BITS) - last_page);
	start = (page << PAGE_BITS) + code_steady(c, NUM_RARE, 0, start % BIT(PAGE_BITS));
	STORE(c, map->start, htole64(start));
	model->map_end = start + le64toh(map->length);
}

static void code_note(struct codec *c, u64 *numbers, u32 type)
{
	for (u32 i = 0; i < 2; i++) {
		u64 *last = &c->model.notes[i];
		u32 key = type * 2 + i;

		*last = code_value(c, &(struct hint){ CTX_NOTE + i, key, 0, *last },
				   le64toh(numbers[i]));
		STORE(c, numbers[i], htole64(*last));
	}
}

/* Returns how many bytes of the body it has coded. */
static u32 code_front(struct codec *c, u32 type, void *body, u32 size)
{
	bool is_task = type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT;
	struct task_body *task = body;
	u32 front = front_size(type, size);

	if (!front)
		return 0;
	if (type >= NOTE_EVENT)
		code_note(c, body, type);
	else
		code_pids(c, body, is_task ? 4 : 2);
	if (is_task)
		STORE(c, task->time,
		      htole64(code_number(c, NUM_TASK_TIME, c->model.time * c->time_unit,
					  le64toh(task->time))));
	if (type != PERF_RECORD_MMAP && type != PERF_RECORD_MMAP2)
		return front;
	code_mapping(c, body, front, size);
	return size;
}

/* Vitals have been through a range coder already. Only their padding, of misc bytes, is text. */
static u32 code_vitals(struct codec *c, u8 *data, u32 size, u32 padding)
{
	streak_end(c);
	size -= min(size, padding);
	for (u32 i = 0; i < size; i++)
		STORE(c, data[i], code_raw(&c->rc, 8, data[i]));
	return size;
}

void code_body(struct codec *c, struct record *record)
{
	u8 *body = code_size(c, c->event, &record->body);
	u32 size = record->body.size;
	u32 done = code_front(c, record->type, body, size);

	if (IS_ENABLED(CONFIG_VITALS) && record->type == NOTE_VITALS)
		done += code_vitals(c, body + done, size - done, record->misc);
	if (record->type < PERF_RECORD_USER_TYPE_START)
		code_name(c, c->event, body + done, size - done);
	else
		code_text(c, body + done, size - done);
}
