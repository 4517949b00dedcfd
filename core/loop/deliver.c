// SPDX-License-Identifier: MIT
/* The way of one record through a loop: filters, triggers, the gate, the output, the task table. */
#include "core/loop/loop.h"
#include "core/loop/trigger.h"

static bool is_wanted(struct loop *loop, const struct record *sample)
{
	if (!IS_ENABLED(CONFIG_GATE))
		return true;
	/* Unless CPUs are traced, only the target's tasks ever get into the table. */
	if (sample->event->targets_only && !loop->system_wide &&
	    !task_find(loop->tasks, sample->sample.tid))
		return false;
	for (unsigned int i = 0; i < loop->nr_filters; i++)
		if (!loop->filters[i](sample))
			return false;
	if (IS_ENABLED(CONFIG_TRIGGERS) && loop->triggers)
		triggers_watch_sample(loop->triggers, sample);
	return !sample->event->watch_only &&
	       (!gate_has_rules(&loop->gate) || gate_admit(&loop->gate, sample->event));
}

/* A record from before its clock was set may seem to be from any time. */
static void advance(struct loop *loop, u64 time)
{
	u64 monotonic = time - loop->clock_offset;

	loop->time = time;
	if (monotonic > loop->monotonic && monotonic <= loop->woken_at)
		loop->monotonic = monotonic;
}

void loop_deliver(struct loop *loop, struct record *record)
{
	if (record->sample.time)
		advance(loop, record->sample.time);
	if (record_is_sample(record)) {
		if (is_wanted(loop, record))
			loop->output->put(loop->output, record);
		return;
	}
	loop->output->put(loop->output, record);
	if (IS_ENABLED(CONFIG_PERF))
		tasks_observe(loop->tasks, record);
	if (IS_ENABLED(CONFIG_TRIGGERS) && loop->triggers && record->type == NOTE_KMSG)
		triggers_watch_log(loop->triggers, record);
	if (IS_ENABLED(CONFIG_SPANS) && loop->triggers)
		triggers_watch_spans(loop->triggers, record);
}

void loop_deliver_note(struct loop *loop, enum note_type type, u64 time, u64 a, u64 b,
		       struct bytes data)
{
	struct note_storage storage;
	struct record record;

	note_build(&record, &storage, type, time, a, b, data.at, data.size);
	loop_deliver(loop, &record);
}

void loop_deliver_loss(struct loop *loop, u64 count)
{
	loop_deliver_note(loop, NOTE_LOSS, loop->time, count, LOSS_KERNEL, (struct bytes){ 0 });
}

void loop_note_backlog(struct lane *lane, u64 bytes, u64 limit)
{
	bool behind = bytes > (lane->behind ? limit / 4 : limit);

	lane->loop->lanes_behind += behind - lane->behind;
	lane->behind = behind;
}
