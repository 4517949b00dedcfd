// SPDX-License-Identifier: MIT
/* The bodies of version 1's side-band records. */
#include "core/codec/v1/v1_model.h"
#include "core/record/note.h"

static void read_pids(struct v1 *d, u32 *pids, u32 nr)
{
	for (u32 i = 0; i < nr; i++) {
		u32 context = CASE(V1_PID, d->event + i),
		    pid = d->cpu->task >> (i * 2 >= nr ? 32 : 0);

		if (!v1_flag(d, context)) {
			if (!v1_flag(d, THEN(THEN(context))))
				d->state.pid = v1_delta(d, THEN(V1_PID), d->state.pid);
			pid = d->state.pid;
		}
		pids[i] = htole32(pid);
	}
}

static void read_mapping(struct v1 *d, struct mmap_body *map, u32 path_at, u32 size)
{
	struct v1_state *state = &d->state;
	u32 path = v1_name(d, state->name, (u8 *)map + path_at, size - path_at);
	u64 length = v1_value(d, &(struct v1_hint){ V1_MAP, { mix(path, state->name), path } }, 0);
	u32 key = mix64(path, length);
	u64 offset = from_pages(v1_keyed(d, CASE(V1_MAP, 1), key)), gap, *entry;

	if (path_at > sizeof(*map)) {
		struct mmap2_body *map2 = (struct mmap2_body *)map;

		v1_name(d, path, &map2->file, sizeof(map2->file));
		v1_name(d, key, &map2->prot, sizeof(map2->prot) + sizeof(map2->flags));
	}
	state->name = mix64(key, offset);
	entry = v1_known(d, &(struct v1_hint){ CASE(V1_MAP, 2), { state->name, 1 } }, &gap);
	if (entry) {
		gap = v1_delta(d, CASE(V1_MAP, 3), 0) << PAGE_BITS;
		*entry = gap = to_pages(gap | v1_number(d, CASE(V1_MAP, 4)));
	}
	map->start = htole64(state->map_end + from_pages(gap));
	map->length = htole64(from_pages(length));
	map->offset = htole64(offset);
	state->map_end += from_pages(gap) + from_pages(length);
}

static void read_note(struct v1 *d, u64 *numbers, u32 type)
{
	for (u32 i = 0; i < 2; i++) {
		u64 *last = &d->state.notes[i];

		*last = v1_value(d, &(struct v1_hint){ CASE(V1_NOTE, type * 2 + i) }, *last);
		numbers[i] = htole64(*last);
	}
}

void v1_body(struct v1 *d, struct record *record)
{
	u8 *body = v1_sized(d, d->event, &record->body);
	u32 type = record->type, size = record->body.size, done = front_size(type, size);

	if (done && type >= NOTE_EVENT) {
		read_note(d, (u64 *)body, type);
	} else if (done && (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT)) {
		read_pids(d, (u32 *)body, 4);
		((struct task_body *)body)->time =
			htole64(v1_delta(d, V1_TASK_TIME, d->state.time * d->time_unit));
	} else if (done) {
		read_pids(d, (u32 *)body, 2);
	}
	if (done && (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2))
		read_mapping(d, (struct mmap_body *)body, done, size);
	else if (type < PERF_RECORD_USER_TYPE_START)
		v1_name(d, d->event, body + done, size - done);
	else
		v1_text(d, body + done, size - done);
}
