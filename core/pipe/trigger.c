// SPDX-License-Identifier: MIT
#include "core/pipe/trigger.h"

#include "core/lib/buf.h"
#include "core/pipe/window.h"

/* Delays under way, of all triggers. When tasks collide, the later one is the one that is timed. */
#define MAX_PENDING 1021

struct pending {
	u64 start; /* 0 if the entry is free */
	u32 key;
	u32 trigger;
};

struct trigger triggers[MAX_TRIGGERS];
unsigned int nr_triggers;

static struct pending pendings[MAX_PENDING];

static struct pending *slot_of(u32 index, u32 key)
{
	return &pendings[(key * MAX_TRIGGERS + index) % MAX_PENDING];
}

/* Every CPU's idle task has the id 0. */
static u32 key_of(const struct sample *sample, const struct tracepoint_field *field)
{
	u32 tid = field ? tracepoint_number(field, sample->raw) : sample->tid;

	return tid ? tid : ~sample->cpu;
}

/* When the delay that @sample ends began; 0 if it ends none. */
static u64 take_start(struct trigger *trigger, const struct sample *sample, u32 key)
{
	u32 index = trigger - triggers;
	struct pending *pending = slot_of(index, key);
	u64 start = trigger->newest_start;

	if (pending->start && pending->key == key && pending->trigger == index &&
	    trigger->first != trigger->last) {
		start = pending->start;
		pending->start = 0;
	}
	if (start == trigger->newest_start)
		trigger->newest_start = 0;
	return start <= sample->time ? start : 0;
}

static void end_delay(struct trigger *trigger, const struct sample *sample)
{
	u32 key = key_of(sample, trigger->next);
	u64 start = take_start(trigger, sample, key), lasted = sample->time - start;
	BUF(reason, 256);

	if (!start || lasted <= trigger->limit)
		return;
	buf_printf(&reason, "%s took %llu.%03llu ms (task %d)", trigger->name,
		   lasted / NSEC_PER_MSEC, lasted % NSEC_PER_MSEC / NSEC_PER_USEC,
		   max((s32)key, 0));
	window_fire(lasted, reason.text);
}

static void begin_delay(struct trigger *trigger, const struct sample *sample)
{
	u32 index = trigger - triggers, key = key_of(sample, trigger->woken);

	*slot_of(index, key) = (struct pending){ sample->time, key, index };
	if (trigger->kind == TRIGGER_PAIR)
		trigger->newest_start = sample->time;
}

/* A task that is woken while it still runs is never switched to, so leaving the CPU cancels. */
static void cancel_wakeup(struct trigger *trigger, const struct sample *sample)
{
	take_start(trigger, sample, key_of(sample, NULL));
}

void triggers_watch(const struct record *sample)
{
	const struct event *event = sample->event;

	window_advance();
	for (struct trigger *trigger = triggers; trigger < triggers + nr_triggers; trigger++) {
		if (event < trigger->first || event > trigger->last)
			continue;
		if (trigger->kind == TRIGGER_EVENT) {
			window_fire(0, event->name);
			continue;
		}
		if (event == trigger->last && trigger->kind == TRIGGER_WAKEUP)
			cancel_wakeup(trigger, &sample->sample);
		if (event == trigger->last)
			end_delay(trigger, &sample->sample);
		if (event == trigger->first)
			begin_delay(trigger, &sample->sample);
	}
}
