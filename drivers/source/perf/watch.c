// SPDX-License-Identifier: MIT
#include "core/lib/message.h"
#include "core/pipe/loop.h"
#include "drivers/source/perf/ring.h"
#include "drivers/source/perf/watch.h"

/* An event that has run this long and counted this far has had its chance to overflow. */
#define AMPLE_TIME    (50 * NSEC_PER_MSEC)
#define AMPLE_COUNT   10000000
#define AMPLE_PERIODS 4

static bool is_overdue(const struct event *event, struct count count)
{
	const struct perf_event_attr *attr = &event->attr;
	bool all_cycles = attr->type == PERF_TYPE_HARDWARE && !attr->config &&
			  !attr->exclude_user && !attr->exclude_kernel && !attr->exclude_idle;

	/* Secure firmware can stop the counters altogether. */
	if (!count.value)
		return all_cycles && count.running >= AMPLE_TIME;
	if (attr->freq)
		return count.value >= AMPLE_COUNT;
	/* Each child starts a period of its own, and a short-lived one never ends it. */
	return !attr->inherit && count.value / AMPLE_PERIODS >= attr->sample_period;
}

void watch_interrupts(void)
{
	static bool told;

	for_each_descriptor(descriptor) {
		const struct event *event = &plan.events[descriptor->event];
		const struct ring *ring = &rings[descriptor->cpu];

		if (told || ring->pmu_sampled || !event_needs_interrupt(event) ||
		    !event->attr.sample_period)
			continue;
		if (!is_overdue(event, descriptor_read(descriptor)) || !ring_is_empty(ring))
			continue;
		told = true;
		loop_notice("CPU %d is busy, but '%s' yields no samples there", descriptor->cpu,
			    event->name);
		say("CPU %d is busy, but '%s' yields no samples there\n"
		    "its PMU's interrupt may be miswired; sample cpu-clock",
		    descriptor->cpu, event->name);
	}
}

void watch_losses(int cpu)
{
	struct ring *ring = &rings[cpu];
	bool is_counted = true;
	u64 lost = 0;

	for_each_descriptor(descriptor) {
		if (descriptor->cpu != cpu)
			continue;
		lost += descriptor_read(descriptor).lost;
		is_counted = plan.events[descriptor->event].attr.read_format & PERF_FORMAT_LOST;
	}
	if (IS_ENABLED(CONFIG_SAMPLE_FIELDS) && !is_counted)
		lost = ring->lost + ring_ask_lost(ring);
	if ((s64)(lost - ring->lost) > 0)
		emit_note(NOTE_LOSS, lost - ring->lost, LOSS_KERNEL, NULL, 0);
}
