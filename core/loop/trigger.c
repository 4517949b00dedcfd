// SPDX-License-Identifier: MIT
#include "core/loop/trigger.h"

#include "core/lib/buf.h"
#include "core/lib/glob.h"
#include "core/vitals/rule.h"

#define REASON_MAX 256
/* A daemon's messages go to the kernel log, and may quote the line that fired a trigger. */
#define OWN_LINES "mote: "

static struct delay *slot_of(struct triggers *triggers, u32 index, u32 key)
{
	return &triggers->delays[(key * MAX_TRIGGERS + index) % MAX_DELAYS];
}

/* Every CPU's idle task has the id 0. */
static u32 key_of(const struct sample *sample, const struct tracepoint_field *field)
{
	u32 tid = field ? tracepoint_number(field, sample->raw) : sample->tid;

	return tid ? tid : ~sample->cpu;
}

/* When the delay that @sample ends began; 0 if it ends none. */
static u64 take_start(struct triggers *triggers, struct trigger *trigger,
		      const struct sample *sample, u32 key)
{
	u32 index = trigger - triggers->table;
	struct delay *delay = slot_of(triggers, index, key);
	u64 start = trigger->newest_start;

	if (delay->start && delay->key == key && delay->trigger == index &&
	    trigger->first != trigger->last) {
		start = delay->start;
		delay->start = 0;
	}
	if (start == trigger->newest_start)
		trigger->newest_start = 0;
	return start <= sample->time ? start : 0;
}

static void end_delay(struct triggers *triggers, struct trigger *trigger,
		      const struct sample *sample)
{
	u32 key = key_of(sample, trigger->next);
	u64 start = take_start(triggers, trigger, sample, key), lasted = sample->time - start;
	BUF(reason, REASON_MAX);

	if (!start || lasted <= trigger->limit)
		return;
	buf_printf(&reason, "%s took %llu.%03llu ms (task %d)", trigger->name,
		   lasted / NSEC_PER_MSEC, lasted % NSEC_PER_MSEC / NSEC_PER_USEC,
		   max((s32)key, 0));
	triggers->fire(triggers->context, trigger->name, reason.text, lasted);
}

static void begin_delay(struct triggers *triggers, struct trigger *trigger,
			const struct sample *sample)
{
	u32 index = trigger - triggers->table, key = key_of(sample, trigger->woken);

	*slot_of(triggers, index, key) = (struct delay){ sample->time, key, index };
	if (trigger->kind == TRIGGER_PAIR)
		trigger->newest_start = sample->time;
}

static void check_noise(struct triggers *triggers, const struct trigger *trigger,
			const struct sample *sample)
{
	u64 latency = tracepoint_number(trigger->latency, sample->raw);
	BUF(reason, REASON_MAX);

	if (latency <= trigger->limit)
		return;
	buf_printf(&reason, "%s measured %llu us on CPU %u", trigger->name, latency / NSEC_PER_USEC,
		   sample->cpu);
	triggers->fire(triggers->context, trigger->name, reason.text, latency);
}

void triggers_watch_sample(struct triggers *triggers, const struct record *sample)
{
	const struct event *event = sample->event;

	for_each_trigger(trigger, triggers) {
		if (!trigger->first || event < trigger->first || event > trigger->last)
			continue;
		if (trigger->kind == TRIGGER_EVENT) {
			triggers->fire(triggers->context, event->name, event->name, 0);
			continue;
		}
		if (IS_ENABLED(CONFIG_FTRACE) && trigger->kind == TRIGGER_NOISE) {
			check_noise(triggers, trigger, &sample->sample);
			continue;
		}
		/* A task that is woken while it runs is never switched to, so leaving cancels. */
		if (event == trigger->last && trigger->kind == TRIGGER_WAKEUP)
			take_start(triggers, trigger, &sample->sample,
				   key_of(&sample->sample, NULL));
		if (event == trigger->last)
			end_delay(triggers, trigger, &sample->sample);
		if (event == trigger->first)
			begin_delay(triggers, trigger, &sample->sample);
	}
}

void triggers_watch_log(struct triggers *triggers, const struct record *line)
{
	size_t size = 0;
	const struct note *note = note_of(line, &size);
	BUF(text, NOTE_DATA_MAX + 1);

	buf_add(&text, note->data, size);
	if (!strncmp(text.text, OWN_LINES, strlen(OWN_LINES)))
		return;
	for_each_trigger(trigger, triggers) {
		BUF(reason, REASON_MAX);

		if (trigger->kind != TRIGGER_LOG || !glob_matches(trigger->pattern, text.text))
			continue;
		buf_printf(&reason, "%s matched: %s", trigger->name, text.text);
		triggers->fire(triggers->context, trigger->name, reason.text, 0);
	}
}

bool triggers_watch_vitals(struct triggers *triggers, const struct vitals *before,
			   const struct vitals *now)
{
	bool has_rules = false;

	for_each_trigger(trigger, triggers) {
		BUF(reason, REASON_MAX);

		if (!IS_ENABLED(CONFIG_VITALS) || trigger->kind != TRIGGER_VITALS)
			continue;
		has_rules = true;
		buf_puts(&reason, "vitals:");
		if (vitals_rule_check(trigger->rule, before, now, &reason))
			triggers->fire(triggers->context, trigger->name, reason.text, 0);
	}
	return has_rules;
}
