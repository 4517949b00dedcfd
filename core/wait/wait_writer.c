// SPDX-License-Identifier: MIT
/* From a task's state to a sample, and when that of an unfinished wait is due. */
#include "core/wait/wait_parts.h"

/* An open wait is written each time that its age has doubled, within these intervals. */
#define FIRST_INTERVAL	 NSEC_PER_SEC
#define LONGEST_INTERVAL (16 * NSEC_PER_SEC)

#define FIELD(declaration, offset, size, is_signed) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"

/* clang-format off */
const char wait_format[] =
	"name: off_cpu\nID: 65535\nformat:\n"
	FIELD("unsigned short common_type", 0, 2, 0)
	FIELD("unsigned char common_flags", 2, 1, 0)
	FIELD("unsigned char common_preempt_count", 3, 1, 0)
	FIELD("int common_pid", 4, 4, 1) "\n"
	FIELD("u32 flags", 8, 4, 0)
	FIELD("int prio", 12, 4, 1)
	FIELD("u64 asleep", 16, 8, 0)
	FIELD("u64 runnable", 24, 8, 0)
	FIELD("char waker_comm[16]", 32, 16, 0)
	FIELD("int waker_pid", 48, 4, 1)
	FIELD("char holder_comm[16]", 52, 16, 0)
	FIELD("int holder_pid", 68, 4, 1)
	FIELD("int holder_prio", 72, 4, 1)
	FIELD("u32 held", 76, 4, 0)
	FIELD("char irq_name[16]", 80, 16, 0)
	FIELD("u32 irq", 96, 4, 0)
	FIELD("u32 active", 100, 4, 0)
	FIELD("u32 nr_short", 104, 4, 0)
	FIELD("u32 short_asleep", 108, 4, 0)
	FIELD("u32 short_runnable", 112, 4, 0)
	"\nprint fmt: \"active=%uus asleep=%lluus runnable=%lluus waker=%s:%d flags=%#x\", "
	"REC->active, REC->asleep, REC->runnable, REC->waker_comm, REC->waker_pid, REC->flags\n";
/* clang-format on */

_Static_assert(WAIT_ENTRY_SIZE == 116, "the format must follow the struct");

/* The ends are rounded and not the length, so that the times of a task add up. */
static u64 microseconds(u64 from, u64 to)
{
	return to / NSEC_PER_USEC - from / NSEC_PER_USEC;
}

static void fill_active(struct wait_entry *entry, const struct active_time *active, u64 until)
{
	entry->active = microseconds(active->since, until);
	entry->nr_short = active->nr_short;
	entry->short_asleep = active->short_asleep / NSEC_PER_USEC;
	entry->short_runnable = active->short_runnable / NSEC_PER_USEC;
	entry->irq = active->irq / NSEC_PER_USEC;
	if (active->irq_named > active->irq / 2)
		memcpy(entry->irq_name, active->irq_name, COMM_SIZE);
}

static void fill_wait(struct waits *waits, struct wait_entry *entry, const struct wait_task *task,
		      u32 cpu)
{
	u64 woken_at = task->woken_at ?: waits->now;

	entry->flags |= task->flags & ~WAIT_OPEN;
	entry->asleep = microseconds(task->left_at, woken_at);
	entry->runnable = microseconds(woken_at, waits->now);
	if (task->flags & WAIT_WOKEN && task->woken_at) {
		memcpy(entry->waker_comm, task->waker.comm, COMM_SIZE);
		entry->waker_pid = task->waker.tid;
	} else {
		entry->flags &= ~(WAIT_WOKEN | WAIT_BY_INTERRUPT);
	}
	if (waits->now - woken_at <= waits->min / 4)
		return;
	/* It may have queued on the CPU that it had left, until another one took it. */
	cpu_find_holder(waits, &waits->cpus[cpu], task, entry);
	if (cpu != task->cpu)
		cpu_find_holder(waits, &waits->cpus[task->cpu], task, entry);
}

void wait_write(struct waits *waits, struct wait_task *task, u32 cpu, u32 flags)
{
	struct wait_entry entry = { WAIT_EVENT_ID, 0, task->tid, flags, task->prio };
	struct record record = {
		.type = PERF_RECORD_SAMPLE,
		.misc = PERF_RECORD_MISC_KERNEL,
		.layout = &waits->event->layout,
		.event = waits->event,
		.sample = { .pid = task->pid, .tid = task->tid, .time = waits->now, .cpu = cpu },
	};

	record.sample.raw = (struct bytes){ (const u8 *)&entry, WAIT_ENTRY_SIZE };
	fill_active(&entry, &task->active, task->is_running ? waits->now : task->left_at);
	if (!task->is_running) {
		fill_wait(waits, &entry, task, cpu);
		wait_stack_show(task, &record);
	}
	/* First, as a window that closes ahead of this sample must still get all of the task. */
	waits->deliver(waits->context, &record);
	task->active = (struct active_time){ flags & WAIT_OPEN ? task->left_at : waits->now };
	task->written_at = waits->now;
}

static bool is_due(const struct wait_task *task, u64 now)
{
	u64 age = task->written_at - task->left_at;

	if (task->is_running)
		return now - task->active.since >= FIRST_INTERVAL;
	return now - task->written_at >= min(max(age, FIRST_INTERVAL), LONGEST_INTERVAL);
}

void waits_write(struct waits *waits, u64 time, bool only_due)
{
	waits->now = max(waits->now, time);
	for (struct wait_task *task = waits->tasks; task < waits->tasks + waits->nr_tasks; task++) {
		if (!task->tid || (only_due && !is_due(task, waits->now)))
			continue;
		wait_write(waits, task, task->cpu, task->is_running ? 0 : WAIT_OPEN);
		task->flags |= task->is_running ? 0 : WAIT_OPEN;
	}
}
