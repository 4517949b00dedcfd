// SPDX-License-Identifier: MIT
/*
 * The head of a record: where it happened, in which task, and what it is. Each predicts the next.
 * A record that names no CPU or task is taken to share that of the record before.
 */
#include <string.h>

#include "core/codec/parts.h"
#include "core/codec/shape.h"
#include "core/codec/value.h"

#define ID_FIELDS (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)

/* These stand for a pid, which has 32 bits. */
#define PID_OWN	 BIT(32)
#define PID_LAST (PID_OWN + 1)

static HOT_INLINE bool is_declared(const struct event_state *state, const struct layout *layout)
{
	if (!layout || !state->has_layout)
		return !layout && !state->has_layout;
	return !memcmp(layout, &state->layout,
		       offsetof(struct layout, sample_id_all) + sizeof(bool));
}

static NOINLINE void declare_layout(struct codec *c, const struct layout *layout, u16 event)
{
	u64 shape = code_keyed(c, CTX_PLAN, 1, layout ? shape_of(layout) : 0);

	*c->event_state = (struct event_state){ .has_layout = shape };
	c->rc.failed |= !shape_to_layout(&c->event_state->layout, shape, event);
}

static HOT_INLINE void code_kind(struct codec *c, struct record *record)
{
	const struct layout *layout = record->layout;
	struct thread *thread = c->thread;
	u16 event = layout ? layout->event + 1 : 0;
	u64 kind = (u64)record->type << 32 | (u32)event << 16 | record->misc;

	kind = code_expected(c, (struct hint){ CTX_KIND, thread->topics, thread->topic | 1 }, kind);
	event = kind >> 16;
	c->event = mix(kind >> 32, event);
	c->model.topic = mix(c->event, (u16)kind);
	c->topics = mix(thread->topic, c->model.topic);

	c->event_state = &c->event_states[event & c->event_mask];
	if (!code_guess(c, is_declared(c->event_state, layout)))
		declare_layout(c, layout, event - 1);
	if (decoding(&c->rc)) {
		record->type = kind >> 32;
		record->misc = kind;
		record->layout = c->event_state->has_layout ? &c->event_state->layout : NULL;
		c->fields = record_field_bits(record);
	}
}

/* An id belongs to an event on a CPU. Where the CPU is not given, the task hints at it. */
static void code_id(struct codec *c, u32 key, u64 *id)
{
	c->model.id = code_expected(
		c, (struct hint){ CTX_ID, c->place + key, c->event + key, c->model.id }, *id);
	STORE(c, *id, c->model.id);
}

/* A CPU becomes the guess once it has followed twice in a row. */
static HOT_INLINE u64 code_cpu(struct codec *c, u64 cpu)
{
	struct model *model = &c->model;
	struct cpu_state *last = &model->cpu_states[model->cpu % NR_CPU_STATES];

	if (code_guess(c, cpu == last->next)) {
		cpu = last->next;
	} else {
		cpu = code_number(c, NUM_CPU, 0, cpu);
		c->streak.key = cpu;
		if (cpu == last->followed)
			last->next = cpu;
	}
	model->cpu = last->followed = cpu;
	return cpu;
}

void code_head(struct codec *c, struct record *record)
{
	struct model *model = &c->model;
	struct sample *sample = &record->sample;
	u32 fields = c->fields = record_field_bits(record);
	u64 cpu = (u64)sample->cpu_reserved << 32 | sample->cpu;
	/* For the main thread of a process this is just its id. */
	u64 task = (u64)(sample->tid - sample->pid) << 32 | sample->tid;
	struct cpu_state *cpu_state;

	cpu = code_cpu(c, fields & PERF_SAMPLE_CPU ? cpu : model->cpu);
	c->cpu_state = cpu_state = &model->cpu_states[cpu % NR_CPU_STATES];

	task = code_expected(
		c,
		(struct hint){ CTX_TASK, cpu_state->tasks, cpu_state->task + 1, cpu_state->task },
		fields & PERF_SAMPLE_TID ? task : cpu_state->task);
	c->tid = task;
	/* Each CPU has an idle task of its own, and all are number 0. */
	c->task = mix(0, c->tid ?: ~cpu);
	c->thread = &model->threads[pick(c->task, NR_THREADS)];
	cpu_state->tasks = mix(c->task, cpu_state->task);
	cpu_state->task = task;

	code_kind(c, record);
	fields = c->fields;
	c->place = mix(c->event, fields & PERF_SAMPLE_CPU ? cpu : c->task);
	if (decoding(&c->rc) && fields & PERF_SAMPLE_CPU) {
		sample->cpu = cpu;
		sample->cpu_reserved = cpu >> 32;
	}
	if (decoding(&c->rc) && fields & PERF_SAMPLE_TID) {
		sample->tid = task;
		sample->pid = task - (task >> 32);
	}
	if (!(fields & ID_FIELDS))
		return;
	if (fields & PERF_SAMPLE_IDENTIFIER)
		code_id(c, 0, &sample->identifier);
	if (fields & PERF_SAMPLE_ID)
		code_id(c, 1, &sample->id);
	if (fields & PERF_SAMPLE_STREAM_ID)
		code_id(c, 2, &sample->stream_id);
}

u32 code_pid(struct codec *c, u32 field, u32 pid)
{
	struct model *model = &c->model;
	struct hint hint = { CTX_PID, field + c->topics, field, model->other_pid };
	u64 token = code_expected(c, hint,
				  pid == c->tid		  ? PID_OWN :
				  pid == model->other_pid ? PID_LAST :
							    pid);

	if (token == PID_OWN)
		return c->tid;
	return token == PID_LAST ? model->other_pid : (model->other_pid = token);
}
