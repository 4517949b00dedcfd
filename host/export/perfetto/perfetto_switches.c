// SPDX-License-Identifier: MIT
/*
 * The scheduler's intervals as the switches and wake-ups from which Perfetto fills its sched and
 * thread_state tables. They are made from the model and not copied, so the filters and losses
 * apply, and SWITCH records serve as well.
 *
 * For Perfetto a state lasts until the thread next runs. So a switch says that its task waits only
 * once the model has given all of that wait. Where nothing is known, a task sleeps and a CPU idles.
 */
#include "host/export/perfetto/perfetto_writer.h"

#define DEFAULT_PRIO 120
#define IN_INTERRUPT 0x08

/* These bits of prev_state are the same in all kernels. */
enum {
	PREV_RUNNABLE = 0,
	PREV_SLEEPING = 0x01,
	PREV_BLOCKED = 0x02,
	PREV_DEAD = 0x10,
};

static const struct sched_actor idle = { "swapper", 0, DEFAULT_PRIO };

/* The end of a run. Its task tells the state, its CPU the next task, and the later writes it. */
struct context_switch {
	u64 time;
	u32 cpu;
	struct sched_actor prev, next;
	u32 state;
	bool has_one_half;
};

struct schedule {
	struct context_switch *last; /* or NULL */
	u64 until;		     /* the end of the last interval */

	/* The rest is a thread's, and about the time since its last run. */
	const struct sched_task *task;
	u32 state;
	struct sched_interval woken; /* it has no task if there was no wake-up */
};

struct kernel_event {
	size_t bundle, event, fields;
};

static struct kernel_event begin_event(struct perfetto *perfetto, u32 cpu, u64 time, u32 tid,
				       u32 flags, unsigned int kind)
{
	GByteArray *packet = packet_begin(perfetto, MAIN_SEQUENCE, NEVER);
	struct kernel_event starts = { pb_begin(packet, PACKET_FTRACE) };

	pb_number(packet, BUNDLE_CPU, cpu);
	starts.event = pb_begin(packet, BUNDLE_EVENT);
	pb_number(packet, KERNEL_TIME, time + perfetto->shift);
	pb_number(packet, KERNEL_TID, tid);
	if (flags)
		pb_number(packet, KERNEL_FLAGS, flags);
	starts.fields = pb_begin(packet, kind);
	return starts;
}

static void end_event(struct perfetto *perfetto, struct kernel_event starts)
{
	pb_end(perfetto->packet, starts.fields);
	pb_end(perfetto->packet, starts.event);
	packet_close(perfetto, starts.bundle, NULL);
}

static void add_task(GByteArray *packet, unsigned int place, const struct sched_actor *task)
{
	pb_string(packet, place + SCHED_COMM, task->name);
	pb_number(packet, place + SCHED_TID, (s32)task->tid);
	pb_number(packet, place + SCHED_PRIO,
		  task->prio == WAIT_NO_PRIO ? DEFAULT_PRIO : task->prio);
}

static void put_switch(struct perfetto *perfetto, const struct context_switch *change)
{
	struct kernel_event event = begin_event(perfetto, change->cpu, change->time,
						change->prev.tid, 0, KERNEL_SWITCH);

	add_task(perfetto->packet, 0, &change->prev);
	pb_number(perfetto->packet, SWITCH_STATE, change->state);
	add_task(perfetto->packet, SWITCH_NEXT, &change->next);
	end_event(perfetto, event);
}

void switches_put_free(struct perfetto *perfetto, const struct owner *thread, u64 time)
{
	struct kernel_event event = begin_event(perfetto, 0, time, 0, 0, KERNEL_FREE);

	add_task(perfetto->packet, 0,
		 &(struct sched_actor){ thread->name, thread->id, WAIT_NO_PRIO });
	end_event(perfetto, event);
}

static struct sched_actor actor_of(const struct sched_task *task)
{
	return (struct sched_actor){ task->comm, task->tid, task->prio };
}

static void put_waking(struct perfetto *perfetto, const struct sched_interval *woken)
{
	const struct sched_actor *waker = &woken->wait.waker;
	struct sched_actor task = actor_of(woken->task);
	struct kernel_event event = begin_event(perfetto, woken->cpu, woken->start, waker->tid,
						waker->name && !waker->tid ? IN_INTERRUPT : 0,
						KERNEL_WAKING);

	add_task(perfetto->packet, 0, &task);
	pb_number(perfetto->packet, WAKING_SUCCESS, true);
	pb_number(perfetto->packet, WAKING_CPU, woken->cpu);
	end_event(perfetto, event);
}

/* The thread or CPU has told its half of its last switch. */
static void let_go(struct perfetto *perfetto, struct schedule *schedule)
{
	struct context_switch *change = g_steal_pointer(&schedule->last);

	if (change && change->has_one_half) {
		put_switch(perfetto, change);
		g_free(change);
	} else if (change) {
		change->has_one_half = true;
	}
}

/* Ends a thread's time off the CPU. Unless it @is_whole, only that the thread left is known. */
static void end_wait(struct perfetto *perfetto, struct schedule *thread, bool is_whole)
{
	const struct sched_interval *woken = &thread->woken;

	if (is_whole && woken->task && woken->start < woken->end) {
		/* At one time, Perfetto might take the wake-up before the switch, and drop it. */
		if (thread->last && thread->last->time >= woken->start)
			thread->state = PREV_RUNNABLE;
		else
			put_waking(perfetto, woken);
	}
	if (thread->last && is_whole)
		thread->last->state = thread->state;
	let_go(perfetto, thread);
	thread->state = PREV_SLEEPING;
	thread->woken.task = NULL;
}

static struct schedule *schedule_of(struct owner *owner)
{
	if (!owner->schedule) {
		owner->schedule = g_new0(struct schedule, 1);
		owner->schedule->state = PREV_SLEEPING;
	}
	return owner->schedule;
}

/* No two switches of a CPU get one time, since they may not be written in their order. */
static void put_run(struct perfetto *perfetto, struct schedule *thread,
		    const struct sched_interval *run)
{
	struct schedule *cpu = schedule_of(owner_of_cpu(perfetto, run->cpu));
	struct context_switch in = { max(run->start, cpu->until), run->cpu, idle,
				     actor_of(run->task) };
	struct context_switch out = { max(run->end, in.time + 1), run->cpu, in.next, idle,
				      PREV_SLEEPING };

	if (cpu->last && cpu->until == in.time)
		cpu->last->next = in.next;
	else
		put_switch(perfetto, &in);
	let_go(perfetto, cpu);
	cpu->last = thread->last = g_memdup2(&out, sizeof(out));
	cpu->until = out.time;
}

static struct schedule *thread_of(struct perfetto *perfetto, const struct sched_interval *interval)
{
	const struct sched_task *task = interval->task;
	const struct owner *old = g_hash_table_lookup(perfetto->threads,
						      GUINT_TO_POINTER(task->tid));
	struct schedule *thread;

	/* No FORK record has said that the tid is used again. */
	if (old && old->schedule && old->schedule->task != task)
		owners_end_thread(perfetto, task->tid, old->schedule->until + 1);
	thread = schedule_of(owner_of_thread(
		perfetto, &(struct task){ task->pid, task->tid, task->comm }, interval->start));
	thread->task = task;
	return thread;
}

bool switches_put(struct perfetto *perfetto, const struct sched_interval *interval)
{
	struct schedule *thread;

	if (interval->cpu >= PERFETTO_CPUS)
		return false;
	thread = thread_of(perfetto, interval);
	if (interval->start != thread->until || interval->state == TASK_RUNNING)
		end_wait(perfetto, thread, interval->start == thread->until);
	thread->until = interval->end;
	if (interval->state == TASK_RUNNING)
		put_run(perfetto, thread, interval);
	else if (interval->state == TASK_WOKEN)
		thread->woken = *interval;
	else if (interval->state != TASK_ASLEEP)
		thread->state = interval->state == TASK_BLOCKED ? PREV_BLOCKED : PREV_RUNNABLE;
	return true;
}

void switches_flush(struct perfetto *perfetto, struct owner *owner)
{
	g_autofree struct schedule *schedule = g_steal_pointer(&owner->schedule);
	const struct sched_task *task = schedule ? schedule->task : NULL;
	u64 first, last;

	if (!task) {
		if (schedule)
			let_go(perfetto, schedule);
		return;
	}
	filter_time_range(perfetto->session, &first, &last);
	if (task->end && task->end <= schedule->until && schedule->last)
		schedule->last->state = schedule->state = PREV_DEAD;
	end_wait(perfetto, schedule,
		 schedule->until >= min(last, perfetto->session->totals.last_time));
}
