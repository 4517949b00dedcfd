// SPDX-License-Identifier: MIT
/* Who had a CPU while another task waited for it. The history is short, so a time is a minimum. */
#include "core/wait/wait_parts.h"

/* A run may be joined to one of this many before it. */
#define JOIN_REACH 4

static struct cpu_run *run_before(struct wait_cpu *cpu, u32 back)
{
	return &cpu->runs[(cpu->nr_runs - back) % WAIT_RUNS];
}

static struct cpu_run *run_to_join(const struct waits *waits, struct wait_cpu *cpu)
{
	struct cpu_run *run;

	for (u32 back = 1; back <= JOIN_REACH; back++) {
		run = run_before(cpu, back);
		if (run->task.tid == cpu->current.tid && cpu->since - run->end <= waits->min / 4)
			return run;
	}
	cpu->nr_runs++;
	run = run_before(cpu, 1);
	*run = (struct cpu_run){ .start = cpu->since };
	return run;
}

void cpu_note_run(const struct waits *waits, struct wait_cpu *cpu)
{
	if (cpu->current.tid) {
		struct cpu_run *run = run_to_join(waits, cpu);

		run->task = cpu->current;
		run->end = waits->now;
		run->time += waits->now - cpu->since;
	}
	cpu->since = waits->now;
}

/* In microseconds. The gaps in a joined run are taken to be spread evenly. */
static u64 time_since(const struct cpu_run *run, u64 from)
{
	u64 time = run->time / NSEC_PER_USEC;

	if (run->end <= from)
		return 0;
	if (run->start >= from)
		return time;
	return time * ((run->end - from) / NSEC_PER_USEC) /
	       ((run->end - run->start) / NSEC_PER_USEC + 1);
}

void cpu_find_holder(const struct waits *waits, struct wait_cpu *cpu, const struct wait_task *task,
		     struct wait_entry *entry)
{
	cpu_note_run(waits, cpu);
	for (u32 back = 1; back <= WAIT_RUNS; back++) {
		const struct actor *holder = &run_before(cpu, back)->task;
		u64 held = 0;

		for (const struct cpu_run *run = cpu->runs; run < cpu->runs + WAIT_RUNS; run++)
			if (run->task.tid == holder->tid)
				held += time_since(run, task->woken_at);
		held = min(held, UINT32_MAX);
		if (held <= entry->held || holder->tid == task->tid)
			continue;
		memcpy(entry->holder_comm, holder->comm, COMM_SIZE);
		entry->holder_pid = holder->tid;
		entry->holder_prio = holder->prio;
		entry->held = held;
	}
}
