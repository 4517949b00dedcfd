// SPDX-License-Identifier: MIT
/*
 * When a CPU goes offline the kernel detaches its CPU-wide events for good, and tells nobody. The
 * CPU may be back before anyone looks, and a suspend sends no uevent. But detaching also breaks up
 * groups: so each CPU has a sentinel, a group of two, which reads as a group of one ever after.
 * Being disabled, it costs nothing, and reading it does not wake the CPU.
 */
#include <unistd.h>

#include "core/lib/message.h"
#include "core/loop/loop.h"
#include "drivers/source/perf/health.h"
#include "drivers/source/perf/off_cpu.h"
#include "drivers/source/perf/perf_buffer.h"

/* A CPU that is offline is present all the same. Only a new one changes that list. */
#define CHECKS_PER_LISTING 10

struct sentinel {
	bool is_open;
	int leader, member;
};

static struct sentinel sentinels[CONFIG_MAX_CPUS];
static bool watching;

/* Fails while the CPU is offline. */
static bool sentinel_open(struct sentinel *sentinel, int cpu)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = PERF_FORMAT_GROUP,
		.disabled = true,
	};

	sentinel->leader = attr_open(&attr, ANY_TASK, cpu, NO_GROUP, false);
	if (sentinel->leader < 0)
		return false;
	sentinel->member = attr_open(&attr, ANY_TASK, cpu, sentinel->leader, false);
	sentinel->is_open = sentinel->member >= 0;
	if (!sentinel->is_open)
		close(sentinel->leader);
	return sentinel->is_open;
}

static void sentinel_close(struct sentinel *sentinel)
{
	if (sentinel->is_open) {
		close(sentinel->member);
		close(sentinel->leader);
	}
	sentinel->is_open = false;
}

static bool sentinel_stands(const struct sentinel *sentinel)
{
	u64 count_and_values[3];

	return sentinel->is_open && read(sentinel->leader, count_and_values,
					 sizeof(count_and_values)) == sizeof(count_and_values);
}

void hotplug_open(void)
{
	for_each_perf_event(event)
		watching |= event_is_cpu_wide(event);
	if (watching)
		for_each_cpu(cpu, present_cpus)
			sentinel_open(&sentinels[cpu], cpu);
}

void hotplug_check(struct loop *loop, bool on)
{
	static unsigned int nr_checks;
	static u64 checked_at;

	if (!watching)
		return;
	if (++nr_checks % CHECKS_PER_LISTING == 0)
		cpus_read_present(present_cpus);
	for_each_cpu(cpu, present_cpus) {
		if (cpu >= CONFIG_MAX_CPUS || sentinel_stands(&sentinels[cpu]))
			continue;
		sentinel_close(&sentinels[cpu]);
		if (!sentinel_open(&sentinels[cpu], cpu))
			continue;
		verbose("CPU %d has come online", cpu);
		/* What ran there until now was not seen, and it may have called exec. */
		loop_deliver_loss(loop, 0);
		loop->tasks->saw_loss = true;
		loop->tasks->doubt_at = 0;
		for_each_descriptor(descriptor)
			if (descriptor->cpu == cpu &&
			    event_is_cpu_wide(&plan.events[descriptor->event]))
				perf_buffers[cpu].lost -= descriptor_read(descriptor).lost;
		if (!descriptors_reopen(cpu) && on)
			descriptors_enable(cpu, true);
		if (IS_ENABLED(CONFIG_OFF_CPU))
			off_cpu_lose(cpu, checked_at, plan_now());
	}
	checked_at = loop->time;
}

void hotplug_close(void)
{
	for (int cpu = 0; cpu < CONFIG_MAX_CPUS; cpu++)
		sentinel_close(&sentinels[cpu]);
}
