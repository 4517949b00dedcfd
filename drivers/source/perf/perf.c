// SPDX-License-Identifier: MIT
/* perf_event_open as a source: every event of the plan that is not ftrace's, and the side band. */
#include "core/lib/message.h"
#include "core/loop/loop.h"
#include "drivers/source/perf/health.h"
#include "drivers/source/perf/perf_buffer.h"
#include "drivers/source/sources.h"

#define CHECK_INTERVAL NSEC_PER_SEC

static bool enabled;

/* Not before now: a fallback may have changed the attrs. */
static void set_layouts(void)
{
	for_each_perf_event(event) {
		const struct tracepoint *tracepoint = event->layout.tracepoint;

		layout_init(&event->layout, &event->attr, event - plan.events);
		event->layout.tracepoint = tracepoint;
	}
}

static int perf_open(struct loop *loop)
{
	static const struct opening into_buffers = { .attach = perf_buffer_attach };
	struct event *tracker;
	int error;

	if (plan.no_samples)
		return 0;
	tracker = configure_sampling();
	error = tracker ? descriptors_prepare() ?: perf_buffers_open(loop, tracker) : -ENOSPC;
	if (error)
		return error;
	if (IS_ENABLED(CONFIG_HOTPLUG))
		hotplug_open();
	error = descriptors_open(&into_buffers);
	set_layouts();
	return error;
}

static int perf_enable(struct loop *loop, bool on)
{
	enabled = on;
	descriptors_enable(ANY_CPU, on);
	return 0;
}

static void perf_tick(struct loop *loop)
{
	static u64 next_check;
	u64 now = loop->monotonic;

	/* The kernel wakes the loop only for a buffer that is filling up. */
	if (IS_ENABLED(CONFIG_TRIGGERS) && loop->triggers && plan.nr_events)
		loop_wake_within(loop, CHECK_INTERVAL);
	if (now < next_check)
		return;
	/* A little early, so that a loop that wakes once a second checks each time. */
	next_check = now + CHECK_INTERVAL - CHECK_INTERVAL / 8;
	if (IS_ENABLED(CONFIG_HOTPLUG))
		hotplug_check(loop, enabled);
	check_interrupts();
}

static void perf_finish(struct loop *loop)
{
	check_interrupts();
	for_each_cpu(cpu, present_cpus)
		if (cpu < CONFIG_MAX_CPUS)
			report_last_losses(loop, cpu);
}

static void perf_close(void)
{
	descriptors_close();
	perf_buffers_close();
	if (IS_ENABLED(CONFIG_HOTPLUG))
		hotplug_close();
}

const struct source perf_source = {
	.open = perf_open,
	.enable = perf_enable,
	.tick = perf_tick,
	.finish = perf_finish,
	.close = perf_close,
};
