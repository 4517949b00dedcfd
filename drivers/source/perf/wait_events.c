// SPDX-License-Identifier: MIT
#include "drivers/source/perf/wait_events.h"

#include "core/event/names.h"
#include "core/lib/buf.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/perf/perf.h"

#define SWITCH "sched:sched_switch"
/* In their order here, the events have the roles below. */
#define EVENTS                                                                 \
	SWITCH ",sched:sched_waking,sched:sched_wakeup_new,irq:softirq_entry," \
	       "irq:softirq_exit,irq:irq_handler_entry,irq:irq_handler_exit"
/* x86's timer is no interrupt line. */
#define TIMER	     "local_timer"
#define TIMER_EVENTS "irq_vectors:" TIMER "_entry,irq_vectors:" TIMER "_exit"

enum role {
	ROLE_SWITCH,
	ROLE_WAKING,
	ROLE_FORK,
	ROLE_SOFT_ENTRY,
	ROLE_SOFT_EXIT,
	ROLE_HARD_ENTRY,
	ROLE_HARD_EXIT,
	ROLE_TIMER_ENTRY,
	ROLE_TIMER_EXIT,
};

static struct event *first, *with_stacks;

/* By their places in field_names. The first three and the next three are alike. */
enum field {
	PREV,
	NEXT = 3,
	PREV_STATE = 6,
	COMMON_FLAGS,
	COMMON_PID,
	WOKEN_PID,
	FORKED_PID,
	SOFTIRQ,
	IRQ_NAME,
	NR_FIELDS
};

static const struct tracepoint_field *fields[NR_FIELDS];

static void find_fields(void)
{
	static const char names[] = "prev_comm\0prev_pid\0prev_prio\0next_comm\0next_pid\0"
				    "next_prio\0prev_state\0common_flags\0common_pid\0pid\0pid\0"
				    "vec\0name";
	static const u8 roles[NR_FIELDS] = { [WOKEN_PID] = ROLE_WAKING,
					     [FORKED_PID] = ROLE_FORK,
					     [SOFTIRQ] = ROLE_SOFT_ENTRY,
					     [IRQ_NAME] = ROLE_HARD_ENTRY };
	const char *name = names;

	for (enum field field = 0; field < NR_FIELDS; field++, name += strlen(name) + 1)
		fields[field] = tracepoint_field(first[roles[field]].layout.tracepoint, name);
}

static int found(void *context, const char *name)
{
	return 1;
}

/* Whoever runs may wake the target, or keep it from a CPU. But only its own stacks are taken. */
const struct event *wait_events_add(bool system_wide)
{
	struct event *end;

	with_stacks = first = &plan.events[plan.nr_events];
	if (perf_add_events(EVENTS) ||
	    (tracefs_each_event("irq_vectors:" TIMER "_exit", found, NULL) > 0 &&
	     perf_add_events(TIMER_EVENTS)))
		return NULL;
	end = &plan.events[plan.nr_events];
	if (!system_wide) {
		with_stacks = end++;
		if (perf_add_events(SWITCH))
			return NULL;
	}
	for (struct event *event = first; event < end; event++) {
		event->flags |= NOTE_EVENT_HIDDEN;
		event->own |= EVENT_OWN_PERIOD | EVENT_OWN_FIELDS;
		event->watch_only = event->is_for_waits = true;
		if (event == with_stacks)
			continue;
		event->own |= EVENT_OWN_STACK;
		event->cpu_wide = true;
	}
	find_fields();
	return with_stacks;
}

static u64 number(enum field field, struct bytes raw)
{
	return tracepoint_number(fields[field], raw);
}

/* @name is zeroed. */
static void copy_name(char name[COMM_SIZE], enum field field, struct bytes raw)
{
	struct bytes text = tracepoint_text(fields[field], raw);

	if (text.size)
		memcpy(name, text.at, min(text.size, COMM_SIZE - 1));
}

static struct actor actor_at(enum field field, struct bytes raw)
{
	struct actor actor = { "", number(field + 1, raw), (s32)number(field + 2, raw) };

	copy_name(actor.comm, field, raw);
	return actor;
}

/* The name from its last switch is out of date after an exec. */
static struct actor actor_on(const struct wait_cpu *cpu, struct tasks *tasks,
			     const struct sample *sample)
{
	const char *name = tasks_name(tasks, sample->pid, sample->tid);
	struct actor actor = cpu->current;

	if (name)
		memcpy(actor.comm, name, COMM_SIZE);
	return actor;
}

static void take_interrupt(struct waits *waits, struct wait_cpu *cpu, enum role role,
			   struct bytes raw)
{
	char name[COMM_SIZE] = "";
	struct buf text = buf_init(name, sizeof(name));

	if (role == ROLE_SOFT_ENTRY)
		words_get(SOFTIRQ_NAMES, number(SOFTIRQ, raw), &text);
	else if (role == ROLE_HARD_ENTRY)
		copy_name(name, IRQ_NAME, raw);
	else if (role == ROLE_TIMER_ENTRY)
		buf_puts(&text, TIMER);
	waits_interrupt(waits, cpu, role <= ROLE_SOFT_EXIT ? LEVEL_SOFT : LEVEL_HARD, name);
}

void wait_events_take(struct waits *waits, struct tasks *tasks, const struct record *record)
{
	const struct sample *sample = &record->sample;
	enum role role = record->event - first;
	struct bytes raw = sample->raw;
	struct wait_cpu *cpu;
	struct actor actor, next;

	if (record->event == with_stacks) {
		waits_keep_stack(waits, number(PREV + 1, raw), record);
		if (role != ROLE_SWITCH)
			return;
	}
	cpu = waits_at(waits, sample->cpu, sample->time, number(COMMON_PID, raw));
	switch (role) {
	case ROLE_SWITCH:
		actor = actor_at(PREV, raw);
		next = actor_at(NEXT, raw);
		waits_switch(waits, cpu, &actor, number(PREV_STATE, raw), &next);
		break;
	case ROLE_WAKING:
		actor = actor_on(cpu, tasks, sample);
		waits_wake(waits, cpu, number(WOKEN_PID, raw),
			   number(COMMON_FLAGS, raw) & TRACE_IN_INTERRUPT ? NULL : &actor);
		break;
	case ROLE_FORK:
		actor = actor_on(cpu, tasks, sample);
		waits_fork(waits, cpu, number(FORKED_PID, raw), &actor);
		break;
	default:
		take_interrupt(waits, cpu, role, raw);
	}
}
