// SPDX-License-Identifier: MIT
/* What ran where, and what waited: from the scheduler's tracepoints or from SWITCH records. */
#include "host/export/tracks/builder.h"

/* In sched_switch's prev_state. Preemption sets a higher bit, which differs between kernels. */
#define STATE_UNINTERRUPTIBLE 0x02
#define STATE_ASLEEP	      0xff

static void set_state(struct builder *builder, struct live_lane *task, u64 time,
		      enum span_style style, const char *detail)
{
	static const char *const names[] = {
		[SPAN_RUNNING] = "running",
		[SPAN_RUNNABLE] = "waiting for a CPU",
		[SPAN_BLOCKED] = "blocked",
	};
	struct track *track = &task->lane.tracks[TRACK_STATE];

	track_close(builder, track, 0, time);
	track_open(builder, track, (struct span){ time, 0, names[style], detail, 0, style });
}

/* NULL for an idle task, and for one that the filters refuse. Spans are cut to --time later. */
static struct live_lane *shown_lane(struct builder *builder, const struct task *task, u32 cpu)
{
	if (!task->tid || !filter_admits(builder->session, builder->from, task, cpu))
		return NULL;
	return lane_of_task(builder, task, cpu);
}

static void switch_in(struct builder *builder, const struct task *task, u32 number, u64 time)
{
	struct live_lane *lane = shown_lane(builder, task, number);
	struct live_lane *cpu = lane_of_cpu(builder, number);
	BUF(text, SPAN_TEXT_MAX);

	if (cpu)
		cpu->running = lane ?: cpu;
	if (!lane)
		return;
	lane->cpu = cpu;
	if (cpu)
		buf_printf(&text, "on CPU %u", number);
	set_state(builder, lane, time, SPAN_RUNNING, cpu ? keep_text(builder, &text) : NULL);
	if (!cpu)
		return;
	buf_cut(&text, 0);
	buf_printf(&text, "tid %u", task->tid);
	track_open(builder, &cpu->lane.tracks[TRACK_TASKS],
		   (struct span){ time, 0, task->comm, keep_text(builder, &text), 0, SPAN_TASK });
}

static void forget(struct track *track)
{
	if (track_top(track, 0))
		track_top(track, 0)->name = NULL;
}

/* @state is as in sched_switch. Returns whether the task was known to run there. */
static bool switch_out(struct builder *builder, const struct task *task, u32 number, u64 time,
		       u64 state)
{
	struct live_lane *lane = shown_lane(builder, task, number);
	struct live_lane *cpu = lane_of_cpu(builder, number);
	bool known = !cpu || cpu->running == (lane ?: cpu);

	/* A switch was lost, or only those away from the traced tasks are recorded. */
	if (!known) {
		forget(&cpu->lane.tracks[TRACK_TASKS]);
		if (cpu->running)
			forget(&cpu->running->lane.tracks[TRACK_STATE]);
		if (lane)
			forget(&lane->lane.tracks[TRACK_STATE]);
	}
	if (cpu) {
		struct track *track = &cpu->lane.tracks[TRACK_TASKS];

		if (track_top(track, 0))
			track_top(track, 0)->name = task->comm; /* an exec may have changed it */
		track_close(builder, track, 0, time);
		cpu->running = NULL;
	}
	builder->in_step = known;
	if (lane && !(state & STATE_ASLEEP))
		set_state(builder, lane, time, SPAN_RUNNABLE, "preempted");
	else if (lane && state & STATE_UNINTERRUPTIBLE)
		set_state(builder, lane, time, SPAN_BLOCKED, "in uninterruptible sleep");
	else if (lane)
		track_close(builder, &lane->lane.tracks[TRACK_STATE], 0, time);
	return known;
}

static const struct task *task_in(const struct hit *hit, const char *tid_field,
				  const char *comm_field)
{
	struct bytes comm = tracepoint_text(hit_field(hit, comm_field), hit->sample->raw);
	u32 tid = hit_number(hit, tid_field);

	if (comm.size)
		session_suggest_comm(hit->session, tid, (const char *)comm.at, comm.size);
	return session_task(hit->session, UNKNOWN_ID, tid);
}

static void wake(struct builder *builder, const struct hit *hit)
{
	struct live_lane *lane = shown_lane(builder, task_in(hit, "pid", "comm"), UNKNOWN_ID);
	const struct span *state = lane ? track_top(&lane->lane.tracks[TRACK_STATE], 0) : NULL;
	BUF(text, SPAN_TEXT_MAX);

	if (!lane || (state && state->style != SPAN_BLOCKED))
		return;
	buf_printf(&text, "woken by %s", hit->task->comm);
	set_state(builder, lane, hit->time, SPAN_RUNNABLE, keep_text(builder, &text));
}

bool take_scheduling(struct builder *builder, const struct hit *hit)
{
	bool known;

	if (builder->scheduled && g_str_has_prefix(hit->event->name, "sched:sched_wak") &&
	    hit_field(hit, "pid"))
		wake(builder, hit);
	if (hit->event != builder->switches)
		return false;

	known = switch_out(builder, task_in(hit, "prev_pid", "prev_comm"), hit->cpu, hit->time,
			   hit_number(hit, "prev_state"));
	switch_in(builder, task_in(hit, "next_pid", "next_comm"), hit->cpu, hit->time);
	return known;
}

void take_switch_record(struct builder *builder, const struct record *record)
{
	const struct sample *sample = &record->sample;
	u32 cpu = record->layout->sample_type & PERF_SAMPLE_CPU ? sample->cpu : UNKNOWN_ID;
	const struct task *task = session_task(builder->session, sample->pid, sample->tid);
	bool preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	if (record->misc & PERF_RECORD_MISC_SWITCH_OUT)
		switch_out(builder, task, cpu, sample->time,
			   preempted ? 0 : STATE_ASLEEP & ~STATE_UNINTERRUPTIBLE);
	else
		switch_in(builder, task, cpu, sample->time);
}

void take_last_switch(struct builder *builder, struct live_lane *task, u64 time)
{
	track_close(builder, &task->lane.tracks[TRACK_STATE], 0, time);
	if (task->cpu && task->cpu->running == task)
		track_close(builder, &task->cpu->lane.tracks[TRACK_TASKS], 0, time);
}
