// SPDX-License-Identifier: MIT
#include "core/lib/message.h"
#include "drivers/describe/warnings.h"
#include "drivers/source/perf/health.h"
#include "drivers/source/perf/off_cpu.h"
#include "drivers/source/perf/perf_buffer.h"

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

void check_interrupts(void)
{
	static bool has_warned;

	for_each_descriptor(descriptor) {
		const struct event *event = &plan.events[descriptor->event];
		const struct perf_buffer *buffer = &perf_buffers[descriptor->cpu];

		if (has_warned || buffer->pmu_sampled || !event_needs_interrupt(event) ||
		    !event->attr.sample_period)
			continue;
		if (!is_overdue(event, descriptor_read(descriptor)) ||
		    !perf_buffer_is_empty(buffer))
			continue;
		has_warned = true;
		warning_add("CPU %d is busy, but '%s' yields no samples there", descriptor->cpu,
			    event->name);
		say("CPU %d is busy, but '%s' yields no samples there\n"
		    "its PMU's interrupt may be miswired; sample cpu-clock",
		    descriptor->cpu, event->name);
	}
}

void report_last_losses(struct loop *loop, int cpu)
{
	struct perf_buffer *buffer = &perf_buffers[cpu];
	bool is_counted = true;
	u64 lost = 0;

	for_each_descriptor(descriptor) {
		if (descriptor->cpu != cpu)
			continue;
		lost += descriptor_read(descriptor).lost;
		is_counted = plan.events[descriptor->event].attr.read_format & PERF_FORMAT_LOST;
	}
	if (IS_ENABLED(CONFIG_SAMPLE_FIELDS) && !is_counted)
		lost = buffer->lost + perf_buffer_ask_lost(buffer);
	if ((s64)(lost - buffer->lost) <= 0)
		return;
	loop_deliver_loss(loop, lost - buffer->lost);
	if (IS_ENABLED(CONFIG_OFF_CPU))
		off_cpu_lose(cpu, 0, loop->time);
}
