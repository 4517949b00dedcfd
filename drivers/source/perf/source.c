// SPDX-License-Identifier: MIT
/* perf_event_open as a source: every event of the plan that is not ftrace's, and the side band. */
#include "core/lib/message.h"
#include "core/pipe/loop.h"
#include "drivers/source/perf/ring.h"
#include "drivers/source/perf/watch.h"
#include "drivers/source/sources.h"

#define CHECK_INTERVAL NSEC_PER_SEC

static bool enabled;

/* Not before now: the ladder may have changed the attrs. */
static void set_layouts(void)
{
	for_each_perf_event(event) {
		const struct tracepoint *tracepoint = event->layout.tracepoint;

		layout_init(&event->layout, &event->attr, event - plan.events);
		event->layout.tracepoint = tracepoint;
	}
}

static int perf_open(void)
{
	static const struct opening into_rings = { .attach = ring_attach };
	struct event *tracker = configure_sampling();
	int error = tracker ? descriptors_prepare() ?: rings_open(tracker) : -ENOSPC;

	if (error)
		return error;
	if (IS_ENABLED(CONFIG_HOTPLUG))
		hotplug_open();
	error = descriptors_open(&into_rings);
	set_layouts();
	return error;
}

static int perf_enable(bool on)
{
	enabled = on;
	descriptors_enable(ANY_CPU, on);
	return 0;
}

static void perf_tick(u64 now)
{
	static u64 next_check;

	if (now < next_check)
		return;
	/* A little early, so that a loop that wakes once a second checks each time. */
	next_check = now + CHECK_INTERVAL - CHECK_INTERVAL / 8;
	if (IS_ENABLED(CONFIG_HOTPLUG))
		hotplug_check(enabled);
	watch_interrupts();
}

static void perf_finish(void)
{
	watch_interrupts();
	for_each_cpu(cpu, present_cpus)
		if (cpu < CONFIG_MAX_CPUS)
			watch_losses(cpu);
}

static void perf_close(void)
{
	descriptors_close();
	rings_close();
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
