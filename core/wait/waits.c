// SPDX-License-Identifier: MIT
/* What each switch, wake-up and interrupt does to a task. */
#include "core/wait/wait_parts.h"

/* Of prev_state. Before Linux 4.14 a dead task had the bit that a parked one has since. */
#define STATE_ASLEEP	      0xff
#define STATE_UNINTERRUPTIBLE 0x02
#define STATE_GONE	      0x70
#define STATE_PARKED	      0x40

static void set_running(struct wait_task *task, u32 cpu)
{
	task->is_running = true;
	task->cpu = cpu;
	task->flags = 0;
}

/* After a loss, two CPUs may both seem to run one task. */
static bool runs_on(const struct waits *waits, const struct wait_task *task,
		    const struct wait_cpu *cpu)
{
	return task && task->is_running && &waits->cpus[task->cpu] == cpu;
}

/* The task on @cpu. If it was not seen to get there, what it did before is not known. */
static struct wait_task *current_task(struct waits *waits, struct wait_cpu *cpu)
{
	struct wait_task *task = wait_task_get(waits, cpu->current.tid);

	if (task && !task->is_running) {
		task->active = (struct active_time){ max(cpu->since, task->written_at) };
		set_running(task, cpu - waits->cpus);
	}
	return task;
}

struct wait_cpu *waits_at(struct waits *waits, u32 number, u64 time, u32 tid)
{
	struct wait_cpu *cpu = &waits->cpus[number];

	cpu->last_event = waits->now = max(waits->now, time);
	if (!cpu->is_known) {
		cpu->is_known = true;
		cpu->current = (struct actor){ "", tid, WAIT_NO_PRIO };
		cpu->since = waits->since;
		current_task(waits, cpu);
	}
	return cpu;
}

static void leave(struct waits *waits, struct wait_task *task, u64 state)
{
	if (state & STATE_GONE) {
		wait_write(waits, task, task->cpu, WAIT_EXITED);
		wait_task_forget(waits, task);
		if (state & STATE_PARKED)
			waits->since = waits->now;
		return;
	}
	task->is_running = false;
	task->left_at = task->written_at = waits->now;
	task->woken_at = state & STATE_ASLEEP ? 0 : waits->now;
	if (task->woken_at)
		task->flags = WAIT_PREEMPTED;
	else if (state & STATE_UNINTERRUPTIBLE)
		task->flags |= WAIT_BLOCKED;
}

/* The wait that fills the measure is the example, so each has a chance in line with its length. */
static void end_short_wait(struct waits *waits, struct wait_task *task, u32 cpu)
{
	task->unsampled += waits->now - task->left_at;
	if (task->unsampled >= SAMPLE_EVERY * waits->min) {
		task->unsampled -= SAMPLE_EVERY * waits->min;
		wait_write(waits, task, cpu, WAIT_SAMPLED);
		return;
	}
	task->active.nr_short++;
	task->active.short_asleep += task->woken_at - task->left_at;
	task->active.short_runnable += waits->now - task->woken_at;
}

static void arrive(struct waits *waits, struct wait_task *task, u32 cpu)
{
	/* A wake-up can come while its task is still on the way to sleep. */
	if (!task->woken_at)
		task->woken_at = task->flags & WAIT_WOKEN ? task->left_at : waits->now;
	if (task->is_running)
		task->active = (struct active_time){ waits->now };
	else if (waits->now - task->left_at >= waits->min || task->flags & WAIT_OPEN)
		wait_write(waits, task, cpu, 0);
	else
		end_short_wait(waits, task, cpu);
	wait_stack_drop(waits, task);
	set_running(task, cpu);
}

/* A thread that calls exec takes the id of its leader, and its own is never seen again. */
static void change_current(struct waits *waits, struct wait_cpu *cpu)
{
	struct wait_task *task = wait_task_find(waits, cpu->current.tid);

	if (runs_on(waits, task, cpu))
		leave(waits, task, STATE_GONE & ~STATE_PARKED);
	cpu->since = waits->now;
}

void waits_switch(struct waits *waits, struct wait_cpu *cpu, const struct actor *prev, u64 state,
		  const struct actor *next)
{
	struct wait_task *task;

	if (cpu->current.tid != prev->tid)
		change_current(waits, cpu);
	cpu->current = *prev;
	task = current_task(waits, cpu);
	cpu_note_run(waits, cpu);
	if (task) {
		task->prio = prev->prio;
		leave(waits, task, state);
	}

	cpu->current = *next;
	/* With PREEMPT_RT a soft interrupt can be preempted. What follows of it goes uncounted. */
	memset(cpu->interrupts, 0, sizeof(cpu->interrupts));
	task = wait_task_get(waits, next->tid);
	if (task) {
		task->prio = next->prio;
		arrive(waits, task, cpu - waits->cpus);
	}
}

static const char *innermost_interrupt(const struct wait_cpu *cpu)
{
	return cpu->interrupts[cpu->interrupts[LEVEL_HARD][0] ? LEVEL_HARD : LEVEL_SOFT];
}

void waits_wake(struct waits *waits, struct wait_cpu *cpu, u32 tid, const struct actor *waker)
{
	struct wait_task *task = wait_task_get(waits, tid);

	if (!task || (!task->is_running && task->woken_at))
		return;
	task->woken_at = waits->now;
	task->flags = (task->flags & ~WAIT_BY_INTERRUPT) | WAIT_WOKEN;
	if (waker) {
		task->waker = *waker;
		return;
	}
	task->flags |= WAIT_BY_INTERRUPT;
	task->waker.tid = 0;
	memcpy(task->waker.comm, innermost_interrupt(cpu), COMM_SIZE);
}

void waits_fork(struct waits *waits, struct wait_cpu *cpu, u32 tid, const struct actor *parent)
{
	struct wait_task *task = wait_task_get(waits, tid);

	if (!task)
		return;
	task->is_running = false;
	task->cpu = cpu - waits->cpus;
	task->flags = WAIT_WOKEN;
	task->waker = *parent;
	task->left_at = task->woken_at = task->written_at = waits->now;
	task->active = (struct active_time){ waits->now };
}

static void count_interrupt(struct active_time *active, const char *name, u64 time)
{
	active->irq += time;
	if (!strcmp(name, active->irq_name)) {
		active->irq_lead += time;
		active->irq_named += time;
	} else if (time <= active->irq_lead) {
		active->irq_lead -= time;
	} else {
		memcpy(active->irq_name, name, COMM_SIZE);
		active->irq_lead = time - active->irq_lead;
		active->irq_named = time;
	}
}

void waits_interrupt(struct waits *waits, struct wait_cpu *cpu, enum interrupt_level level,
		     const char name[COMM_SIZE])
{
	const char *served = innermost_interrupt(cpu);
	struct wait_task *task = served[0] ? wait_task_find(waits, cpu->current.tid) : NULL;

	if (runs_on(waits, task, cpu)) {
		count_interrupt(&task->active, served,
				waits->now - max(cpu->interrupt_edge, task->active.since));
		if (task->active.irq >= SAMPLE_EVERY * max(waits->min, NSEC_PER_MSEC))
			wait_write(waits, task, task->cpu, 0);
	}
	cpu->interrupt_edge = waits->now;
	memcpy(cpu->interrupts[level], name, COMM_SIZE);
}
