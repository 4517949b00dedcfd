// SPDX-License-Identifier: MIT
/*
 * Profiling samples as spans. A sample stands for the interval that ends with it, and a frame that
 * the next sample shares goes on. So these spans are estimates, good to one interval.
 */
#include "host/tracks/builder.h"

/* In nanoseconds, or 0 if the event is not sampled by time. */
static u64 interval_of(const struct occurrence *occurrence)
{
	const struct perf_event_attr *attr = &occurrence->event->attr;

	if (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK)
		return occurrence->period;
	if (attr->type != PERF_TYPE_SOFTWARE && attr->freq && attr->sample_freq)
		return NSEC_PER_SEC / attr->sample_freq * occurrence->count;
	return 0;
}

/* Returns the start of this sample's spans. A timer jitters, so half an interval is no gap. */
static u64 begin_sample(struct builder *builder, struct track *track, u64 time, u64 interval)
{
	u64 start = time - min(interval, time);

	if (track->last && start <= track->last + interval / 2)
		return track->last;
	track_close_all(builder, track, track->last);
	return start;
}

/* Once a frame differs, track_open() ends those below it, so they differ too. */
static void continue_span(struct builder *builder, struct track *track, struct span span)
{
	const struct span *open = track_top(track, span.depth);

	if (!open || open->name != span.name || open->detail != span.detail)
		track_open(builder, track, span);
}

static void add_stack(struct builder *builder, const struct occurrence *occurrence, u64 interval)
{
	struct track *track = &group_of_task(builder, occurrence->task, occurrence->cpu)
				       ->group.tracks[TRACK_STACKS];
	u64 start = begin_sample(builder, track, occurrence->time, interval);
	const struct stack *stack = occurrence_stack(occurrence);
	unsigned int depth = min(stack->depth, SPAN_DEPTH_MAX);

	for (unsigned int i = 0; i < depth; i++) {
		const struct frame *frame = stack->frames[stack->depth - 1 - i];

		continue_span(builder, track,
			      (struct span){ start, 0, frame->function, frame->object->name, i,
					     frame->kernel ? SPAN_KERNEL : SPAN_USER });
	}
	track_close(builder, track, depth, track->last);
	track->last = max(track->last, occurrence->time);
}

static void add_to_cpu(struct builder *builder, const struct occurrence *occurrence, u64 interval)
{
	struct track *track = &group_of_cpu(builder, occurrence->cpu)->group.tracks[TRACK_TASKS];
	u64 start = begin_sample(builder, track, occurrence->time, interval);
	BUF(detail, SPAN_TEXT_MAX);

	buf_printf(&detail, "tid %u, going by samples", occurrence->task->tid);
	continue_span(builder, track,
		      (struct span){ start, 0, occurrence->task->comm, keep_text(builder, &detail),
				     0, SPAN_TASK });
	track->last = max(track->last, occurrence->time);
}

bool take_stack(struct builder *builder, const struct occurrence *occurrence)
{
	u64 interval = interval_of(occurrence);

	if (!interval || (builder->profile && occurrence->event != builder->profile))
		return false;
	builder->profile = occurrence->event;
	if (!occurrence->task->tid)
		return true;
	add_stack(builder, occurrence, interval);
	if (!builder->scheduled && occurrence->cpu != UNKNOWN_ID)
		add_to_cpu(builder, occurrence, interval);
	return true;
}
