// SPDX-License-Identifier: MIT
/*
 * The head of a record: where it happened, in which task, and what it is. Each predicts the next.
 * A record that names no CPU or task is taken to share that of the record before.
 */
#include "core/codec/model.h"
#include "core/record/fields.h"

/* A layout but for its event, as one number that is never 0. */
enum {
	SHAPE_PRESENT = 0,
	SHAPE_ID_ALL = 1,
	SHAPE_SAMPLE_TYPE = 2,
	SHAPE_READ_FORMAT = 27,
	SHAPE_USER_REGS = 32,
	SHAPE_INTR_REGS = 40,
	SHAPE_HW_INDEX = 48,
	SHAPE_COUNTERS = 49,
};

static u64 shape_of(const struct layout *layout)
{
	return BIT(SHAPE_PRESENT) | layout->sample_id_all << SHAPE_ID_ALL |
	       layout->sample_type << SHAPE_SAMPLE_TYPE |
	       (u64)layout->read_format << SHAPE_READ_FORMAT |
	       (u64)layout->nr_user_regs << SHAPE_USER_REGS |
	       (u64)layout->nr_intr_regs << SHAPE_INTR_REGS |
	       (u64)layout->branch_hw_index << SHAPE_HW_INDEX |
	       (u64)layout->branch_counters << SHAPE_COUNTERS;
}

static const struct layout *layout_of(struct codec *c, u64 shape, u16 event)
{
	c->layout = (struct layout){
		.event = event,
		.sample_id_all = shape >> SHAPE_ID_ALL & 1,
		.sample_type = shape >> SHAPE_SAMPLE_TYPE & (PERF_SAMPLE_MAX - 1),
		.read_format = shape >> SHAPE_READ_FORMAT & (PERF_FORMAT_MAX - 1),
		.nr_user_regs = bounded(c, (u8)(shape >> SHAPE_USER_REGS), 64),
		.nr_intr_regs = bounded(c, (u8)(shape >> SHAPE_INTR_REGS), 64),
		.branch_hw_index = shape >> SHAPE_HW_INDEX & 1,
		.branch_counters = shape >> SHAPE_COUNTERS & 1,
	};
	return shape ? &c->layout : NULL;
}

static void code_kind(struct codec *c, struct record *record)
{
	const struct layout *layout = record->layout;
	struct thread *thread = c->thread;
	struct hint hint = { CTX_KIND, { thread->kinds, thread->kind + 1 } };
	u32 type = record->type;
	u16 event = layout ? layout->event + 1 : 0, misc = record->misc;
	u64 kind = (u64)type << 32 | (u32)event << 16 | misc;
	u64 *entry = code_known(c, &hint, &kind);
	u64 shape;

	if (entry) {
		kind = code_number(c, THEN(CTX_KIND), type) << 32;
		kind |= code_number(c, THEN(CTX_KIND), event) << 16;
		kind |= code_number(c, THEN(CTX_KIND), misc);
		*entry = kind;
	}
	event = kind >> 16;
	c->event = mix(kind >> 32, event);
	c->next_kind[0] = mix64(thread->kind, kind);
	c->next_kind[1] = mix64(0, kind);

	hint = (struct hint){ CTX_SHAPE, { event, 1 } };
	shape = code_value(c, &hint, 0, layout ? shape_of(layout) : 0);
	if (decoding(&c->rc)) {
		record->type = kind >> 32;
		record->misc = kind;
		record->layout = layout_of(c, shape, event - 1);
	}
}

void code_head(struct codec *c, struct record *record)
{
	struct model *model = &c->model;
	struct sample *sample = &record->sample;
	u32 fields = record_field_bits(record);
	struct hint hint = { CTX_CPU, { model->cpus, model->cpu + 1 } };
	u64 cpu = (u64)sample->cpu_reserved << 32 | sample->cpu;
	u64 task = (u64)sample->tid << 32 | sample->pid;
	struct lane *lane;
	u64 *entry;

	cpu = code_value(c, &hint, 0, fields & PERF_SAMPLE_CPU ? cpu : model->cpu);
	model->cpus = model->cpus << 8 | (u8)cpu;
	model->cpu = cpu;
	c->lane = lane = &model->lanes[cpu % NR_LANES];

	if (!(fields & PERF_SAMPLE_TID))
		task = lane->task;
	hint = (struct hint){ CTX_TASK, { lane->tasks, mix64(1, lane->task) } };
	entry = code_known(c, &hint, &task);
	if (entry) {
		u32 pid = code_delta(c, THEN(CTX_TASK), (u32)lane->task, (u32)task);

		*entry = task = code_delta(c, THEN(THEN(CTX_TASK)), pid, task >> 32) << 32 | pid;
	}
	/* Each CPU has an idle task of its own, and all are number 0. */
	c->task = mix(0, task >> 32 ? task >> 32 : ~cpu);
	c->thread = &model->threads[pick(c->task, NR_THREADS)];
	lane->tasks = mix64(c->task, lane->task);
	lane->task = task;

	code_kind(c, record);
	if (!decoding(&c->rc))
		return;
	fields = record_field_bits(record);
	if (fields & PERF_SAMPLE_CPU) {
		sample->cpu = cpu;
		sample->cpu_reserved = cpu >> 32;
	}
	if (fields & PERF_SAMPLE_TID) {
		sample->pid = task;
		sample->tid = task >> 32;
	}
}

/* An id belongs to an event on a CPU. Where the CPU is not given, the task hints at it. */
void code_ids(struct codec *c, struct record *record)
{
	struct sample *sample = &record->sample;
	u32 fields = record_field_bits(record);
	u32 place = fields & PERF_SAMPLE_CPU ? c->model.cpu : c->task;
	struct hint hint = { CTX_ID, { mix(c->event, place), c->event } };
	const u32 bits[] = { PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_ID, PERF_SAMPLE_STREAM_ID };
	u64 *ids[] = { &sample->identifier, &sample->id, &sample->stream_id };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		if (!(fields & bits[i]))
			continue;
		STORE(c, *ids[i], code_value(c, &hint, c->model.id, *ids[i]));
		c->model.id = *ids[i];
		hint.keys[0] = mix64(hint.keys[0], *ids[i]);
	}
}
