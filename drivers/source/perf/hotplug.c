// SPDX-License-Identifier: MIT
/*
 * When a CPU goes offline the kernel detaches its CPU-wide events for good, and tells nobody. The
 * CPU may be back before anyone looks, and a suspend sends no uevent. But detaching also breaks up
 * groups: so each CPU has a sentinel, a group of two, which reads as a group of one ever after.
 * Being disabled, it costs nothing, and reading it does not wake the CPU.
 */
#include <unistd.h>

#include "core/lib/message.h"
#include "core/pipe/loop.h"
#include "drivers/source/perf/ring.h"
#include "drivers/source/perf/watch.h"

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

void hotplug_check(bool on)
{
	if (!watching)
		return;
	cpus_read_present(present_cpus);
	for_each_cpu(cpu, present_cpus) {
		if (cpu >= CONFIG_MAX_CPUS || sentinel_stands(&sentinels[cpu]))
			continue;
		sentinel_close(&sentinels[cpu]);
		if (!sentinel_open(&sentinels[cpu], cpu))
			continue;
		verbose("CPU %d has come online", cpu);
		/* What ran there before this moment was not seen. */
		emit_note(NOTE_LOSS, 0, LOSS_KERNEL, NULL, 0);
		for_each_descriptor(descriptor)
			if (descriptor->cpu == cpu &&
			    event_is_cpu_wide(&plan.events[descriptor->event]))
				rings[cpu].lost -= descriptor_read(descriptor).lost;
		if (!descriptors_reopen(cpu) && on)
			descriptors_enable(cpu, true);
	}
}

void hotplug_close(void)
{
	for (int cpu = 0; cpu < CONFIG_MAX_CPUS; cpu++)
		sentinel_close(&sentinels[cpu]);
}
