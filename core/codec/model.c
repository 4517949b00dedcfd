// SPDX-License-Identifier: MIT
/* The model's memory, and the outline of a run: a restart's declaration, then records. */
#include <string.h>

#include "core/codec/parts.h"
#include "core/codec/value.h"

#define MODEL_BITS_SIZE 4

/* Each list has 1 << (bits - this) places. */
static const u8 list_shifts[NR_LISTS] = {
	[LIST_KERNEL] = 2, [LIST_USER] = 1,    [LIST_CALLERS] = 2,
	[LIST_LINES] = 1,  [LIST_REGIONS] = 3, [LIST_WORDS] = 2,
	[LIST_TASKS] = 5,  [LIST_KINDS] = 5,   [LIST_NUMBERS] = 2,
};

static void *carve(u8 **next, size_t size)
{
	*next += size;
	return *next - size;
}

/* The tree and the lists need no clearing, so the pages of those not in use are never touched. */
static void model_reset(struct codec *c)
{
	size_t unit = (size_t)1 << c->bits;
	u8 *next = (u8 *)(c + 1);

	c->slot_shift = 32 - (c->bits - 1);
	c->event_mask = unit / 16 - 1;
	c->slots = carve(&next, unit / 2 * sizeof(*c->slots));
	c->backoff_slots = carve(&next, unit / 4 * sizeof(*c->slots));
	c->event_states = carve(&next, unit / 16 * sizeof(*c->event_states));
	c->halves = carve(&next, 2 * unit * sizeof(*c->halves));
	c->text = carve(&next, 2 * unit);
	c->matches = carve(&next, unit / 4 * sizeof(*c->matches));
	memset(&c->model, 0, next - (u8 *)&c->model);
	symbols_init(c);

	c->node_entries = carve(&next, unit * sizeof(*c->node_entries));
	c->node_parents = carve(&next, unit * sizeof(*c->node_parents));
	c->node_index = carve(&next, 2 * unit * sizeof(*c->node_index));
	for (u32 i = 0; i < NR_LISTS; i++) {
		struct list *list = &c->model.lists[i];
		u32 bits = c->bits - list_shifts[i];

		list->mask = (1u << bits) - 1;
		list->index_shift = 64 - (bits + 1);
		list->zero_bits = 2;
		list->values = carve(&next, sizeof(*list->values) << bits);
		list->index = carve(&next, 2 * sizeof(*list->index) << bits);
	}
}

void *field_room(struct codec *c, const void *at, u32 size)
{
	c->work += size;
	if (!decoding(&c->rc))
		return (void *)at;
	/* There is RECORD_MAX more behind the room, for a field that overflows it. */
	c->room_used = bounded(c, c->room_used, RECORD_MAX);
	at = c->room + c->room_used;
	c->room_used += ALIGN_UP(size, sizeof(u64));
	return (void *)at;
}

void *code_size(struct codec *c, u32 key, struct bytes *bytes)
{
	struct hint hint = { CTX_SIZE, key + c->model.mapping, key };
	u32 size = bounded(c, code_expected(c, hint, bytes->size), RECORD_MAX);
	u8 *at = field_room(c, bytes->at, size);

	STORE(c, *bytes, ((struct bytes){ at, size }));
	return at;
}

static NOINLINE void start_run(struct codec *c)
{
	struct range_coder *rc = &c->rc;

	range_start(rc);
	c->in_run = true;
	c->work = 0;
	c->streak = (struct streak){};
	if (!(rc->flags & BLOCK_RESTART))
		return;
	c->bits = CODEC_MODEL_BITS_MIN +
		  bounded(c, code_raw(rc, MODEL_BITS_SIZE, c->bits - CODEC_MODEL_BITS_MIN),
			  CODEC_MODEL_BITS_MAX - CODEC_MODEL_BITS_MIN);
	model_reset(c);
	c->time_unit = code_number(c, NUM_RARE, 0, c->time_unit);
}

bool code_record(struct codec *c, struct record *record, bool more)
{
	struct range_coder *rc = &c->rc;
	struct model *model = &c->model;

	if (!c->in_run)
		start_run(c);
	c->streak.key = model->topic;
	model->topic = 0;
	if (!code_guess(c, more)) {
		range_finish(rc);
		c->in_run = false;
		return false;
	}

	code_head(c, record);
	if (record_is_sample(record)) {
		code_sample(c, record);
	} else {
		code_time(c, &record->sample, c->topics);
		code_body(c, record);
	}
	streak_end(c);

	c->thread->topics = c->topics;
	c->thread->topic = c->cpu_state->topic = model->topic;
	c->work += WORK_PER_RECORD;
	while (c->work / WORK_PER_BYTE > rc->nr_bytes)
		code_raw(rc, 8, 0);
	return true;
}
