// SPDX-License-Identifier: MIT
#include "drivers/kernel/sysfs/event_source.h"
#include "drivers/source/perf/counter.h"

int counters_open(void)
{
	static struct opening how = { .lenient = true };

	/* Opened on any CPU, an event would count on one kind of core only. */
	how.any_cpu = !plan.target.cpus && pmu_count_cores() <= 1;
	configure_counting();
	return descriptors_prepare() ?: descriptors_open(&how);
}

bool counter_read(const struct event *event, int cpu, struct count *total)
{
	const struct descriptor *first = NULL;
	bool is_task = !event_is_cpu_wide(event);

	*total = (struct count){ 0 };
	for_each_descriptor(descriptor) {
		struct count count;

		if (&plan.events[descriptor->event] != event ||
		    (cpu != ANY_CPU && cpu != descriptor->cpu))
			continue;
		first = first ?: descriptor;
		count = descriptor_read(descriptor);
		total->value += count.value;
		total->running += count.running;
		/* A task's event on one CPU counts as enabled while the task runs on any. */
		if (!is_task || descriptor->cpu == first->cpu)
			total->enabled += count.enabled;
	}
	/*
	 * So time on the CPUs that were left out cannot be told from time without a counter.
	 */
	if (is_task && first && first->cpu != ANY_CPU &&
	    (plan.target.cpus || plan.events[event->leader].cpus))
		total->enabled = total->running;
	return first;
}

u64 count_scaled(struct count count)
{
	if (!count.running || count.running >= count.enabled)
		return count.value;
	return (u64)((double)count.value * (double)count.enabled / (double)count.running + 0.5);
}
