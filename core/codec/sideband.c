// SPDX-License-Identifier: MIT
/* The bodies of side-band records. One of an unknown type or an odd size is coded as text. */
#include "core/codec/model.h"
#include "core/record/note.h"

#define PAGE_BITS 12

/* Where addresses are whole pages, rotating puts their zeros where they cost nothing. */
static u64 to_pages(u64 value)
{
	return value >> PAGE_BITS | value << (64 - PAGE_BITS);
}

static u64 from_pages(u64 value)
{
	return value << PAGE_BITS | value >> (64 - PAGE_BITS);
}

/* Two pids or tids to a word, each likely to be the task's own or near the one before. */
static void code_pids(struct codec *c, u32 *pids, u32 nr)
{
	for (u32 i = 0; i < nr; i++) {
		u32 own = c->lane->task >> (i * 2 >= nr ? 32 : 0);
		u32 context = CASE(CTX_PID, c->event + i);
		u32 pid = own;

		if (!code_flag(c, context, pids[i] == own)) {
			pid = c->model.pid;
			if (!code_flag(c, THEN(THEN(context)), pids[i] == pid))
				pid = code_delta(c, THEN(CTX_PID), pid, pids[i]);
			c->model.pid = pid;
		}
		STORE(c, pids[i], pid);
	}
}

/* The path says what the rest will be, if the file has been mapped before. */
static void code_mapping(struct codec *c, struct mmap_body *map, u32 path_at, u32 size)
{
	struct model *model = &c->model;
	u32 path = code_name(c, model->name, (u8 *)map + path_at, size - path_at);
	struct hint hint = { CTX_MAP, { mix(path, model->name), path } };
	u64 length = code_value(c, &hint, 0, to_pages(map->length));
	u32 key = mix64(path, length);
	u64 start, *entry;

	STORE(c, map->length, from_pages(length));
	STORE(c, map->offset,
	      from_pages(code_keyed(c, CASE(CTX_MAP, 1), key, to_pages(map->offset))));
	if (path_at > sizeof(*map)) {
		struct mmap2_body *map2 = (struct mmap2_body *)map;

		code_name(c, path, (u8 *)&map2->file, sizeof(map2->file));
		code_name(c, key, (u8 *)&map2->prot, sizeof(map2->prot) + sizeof(map2->flags));
	}

	/* Libraries keep their distances from each other, wherever the first of them is put. */
	model->name = mix64(key, map->offset);
	start = to_pages(map->start - model->map_end);
	hint = (struct hint){ CASE(CTX_MAP, 2), { model->name, 1 } };
	entry = code_known(c, &hint, &start);
	if (entry) {
		s64 gap = (s64)(map->start - model->map_end);

		gap = (s64)code_delta(c, CASE(CTX_MAP, 3), 0, gap >> PAGE_BITS);
		start = (u64)gap << PAGE_BITS |
			(code_number(c, CASE(CTX_MAP, 4), start >> (64 - PAGE_BITS)));
		*entry = start = to_pages(start);
	}
	STORE(c, map->start, model->map_end + from_pages(start));
	model->map_end = map->start + map->length;
}

static void code_note(struct codec *c, u64 *numbers, u32 type)
{
	for (u32 i = 0; i < 2; i++) {
		struct hint hint = { CASE(CTX_NOTE, type * 2 + i), { 0 } };

		STORE(c, numbers[i], code_value(c, &hint, c->model.notes[i], numbers[i]));
		c->model.notes[i] = numbers[i];
	}
}

/* Returns how many bytes of the body it has coded. */
static u32 code_front(struct codec *c, const struct record *record, void *body, u32 size)
{
	u32 type = record->type;
	u32 path_at = type == PERF_RECORD_MMAP ? sizeof(struct mmap_body) :
						 sizeof(struct mmap2_body);

	if ((type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) && size >= path_at) {
		code_pids(c, body, 2);
		code_mapping(c, body, path_at, size);
		return size;
	}
	if ((type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT) &&
	    size >= sizeof(struct task_body)) {
		struct task_body *task = body;

		code_pids(c, body, 4);
		STORE(c, task->time,
		      code_delta(c, CTX_TASK_TIME, c->model.time * c->time_unit, task->time));
		return sizeof(*task);
	}
	if ((type == PERF_RECORD_COMM || type == PERF_RECORD_SWITCH_CPU_WIDE) &&
	    size >= sizeof(struct comm_body)) {
		code_pids(c, body, 2);
		return sizeof(struct comm_body);
	}
	if (type >= NOTE_EVENT && size >= sizeof(struct note)) {
		code_note(c, body, type);
		return sizeof(struct note);
	}
	return 0;
}

void code_body(struct codec *c, struct record *record)
{
	u8 *body = code_size(c, c->event, &record->body);
	u32 size = record->body.size;
	u32 done = code_front(c, record, body, size);

	if (record->type < PERF_RECORD_USER_TYPE_START)
		code_name(c, c->event, body + done, size - done);
	else
		code_text(c, body + done, size - done);
}
