// SPDX-License-Identifier: MIT
#include "core/lib/message.h"
#include "host/export/tracks/builder.h"
#include "host/kernel/text.h"

const char *const track_names[NR_TRACK_KINDS] = {
	[TRACK_MARKS] = "marks",	   [TRACK_LOSSES] = "losses",
	[TRACK_MESSAGES] = "kernel log",   [TRACK_TASKS] = "tasks",
	[TRACK_INTERRUPTS] = "interrupts", [TRACK_STATE] = "state",
	[TRACK_CALLS] = "system calls",	   [TRACK_EVENTS] = "events",
	[TRACK_FUNCTIONS] = "functions",   [TRACK_STACKS] = "samples",
};

static int check_size(const struct builder *builder)
{
	if (builder->tracks->nr_spans <= SPANS_MAX)
		return 0;
	return fail(EFBIG,
		    "%s makes more than %u spans, which no browser would show\n"
		    "pick a part of it with --time, --comm, --cpu or --event",
		    builder->session->path, SPANS_MAX);
}

static void add_event(struct builder *builder, const struct hit *hit)
{
	struct lane *lane = &lane_of_task(builder, hit->task, hit->cpu)->lane;
	struct span span = { hit->time, hit->time, hit->event->name, .style = SPAN_EVENT };
	BUF(detail, SPAN_TEXT_MAX);

	if (text_payload(&detail, hit->event, hit->record, builder->calls.kernel))
		span.detail = keep_text(builder, &detail);
	else
		span.detail = stack_leaf(hit_stack(hit))->function;
	track_add(builder, &lane->tracks[TRACK_EVENTS], span);
}

static int take_hit(void *context, const struct hit *hit)
{
	struct builder *builder = context;

	/* A shown task is switched in and woken by others, which the task filters refuse. */
	if (!hit->wanted && !filter_admits(hit->session, hit->time, hit->task, hit->cpu))
		take_scheduling(builder, hit);
	if (hit->wanted && !take_scheduling(builder, hit) && !take_function(builder, hit) &&
	    !take_call(builder, hit) && !take_interrupt(builder, hit) && !take_stack(builder, hit))
		add_event(builder, hit);
	return check_size(builder);
}

static void take_note(struct builder *builder, const struct record *record)
{
	struct track *track = &builder->recording->lane.tracks[TRACK_LOSSES];
	u64 time = max(builder->session->time,
		       record->sample.time ? 0 : builder->session->totals.first_time);
	struct span span = { time, time, .style = SPAN_LOSS };
	BUF(text, NOTE_DATA_MAX);

	if (!text_note(&text, record))
		return;
	span.name = keep_text(builder, &text);
	if (record->type == NOTE_KMSG) {
		track = &builder->recording->lane.tracks[TRACK_MESSAGES];
		span.style = SPAN_MESSAGE;
	} else if (record->type == NOTE_MARK || record->type == NOTE_TRIGGER) {
		track = &builder->recording->lane.tracks[TRACK_MARKS];
		span.style = record->type == NOTE_MARK ? SPAN_MARK : SPAN_TRIGGER;
	}
	track_add(builder, track, span);
}

/* exit_group never returns, and a task's last sample may be long before the end. */
static void take_exit(struct builder *builder, const struct record *record)
{
	const struct task_body *body = (const void *)record->body.at;
	struct live_lane *task;

	if (record->body.size < sizeof(*body))
		return;
	task = g_hash_table_lookup(builder->tasks, GUINT_TO_POINTER(body->tid));
	if (!task)
		return;
	track_close_all(builder, &task->lane.tracks[TRACK_CALLS], builder->session->time);
	if (!builder->switches)
		take_last_switch(builder, task, builder->session->time);
}

static int take_record(void *context, const struct record *record)
{
	struct builder *builder = context;

	if (!record->layout || record_is_sample(record))
		return 0;
	if (record->type == PERF_RECORD_EXIT)
		take_exit(builder, record);
	else if (record->type != PERF_RECORD_SWITCH && record->type != PERF_RECORD_SWITCH_CPU_WIDE)
		take_note(builder, record);
	else if (!builder->switches)
		take_switch_record(builder, record);
	return check_size(builder);
}

static int compare_spans(const void *a, const void *b)
{
	const struct span *x = a, *y = b;

	return descending(y->start, x->start) ?: x->depth - y->depth;
}

static u64 busy_time(const struct track *track)
{
	u64 sum = 0;

	for (guint i = 0; i < track->spans->len; i++) {
		const struct span *span = &g_array_index(track->spans, struct span, i);

		if (!span->depth && (span->style == SPAN_RUNNING || span->style >= SPAN_USER))
			sum += span->end - span->start;
	}
	return sum;
}

/* A call or a run goes on to the end. Of anything else, nothing is known past its last record. */
static void finish_lane(void *key, void *value, void *context)
{
	struct builder *builder = context;
	struct live_lane *live = value;
	bool has_spans = false;

	for (int kind = 0; kind < NR_TRACK_KINDS; kind++) {
		struct track *track = &live->lane.tracks[kind];
		bool goes_on = kind == TRACK_CALLS ||
			       (builder->in_step && (kind == TRACK_TASKS || kind == TRACK_STATE));

		track_close_all(builder, track, goes_on ? builder->tracks->last : 0);
		g_clear_pointer(&track->open, g_array_unref);
		if (!track->spans)
			continue;
		g_array_sort(track->spans, compare_spans);
		live->lane.busy = live->lane.busy ?: busy_time(track);
		has_spans = true;
	}
	if (has_spans)
		g_ptr_array_add(builder->tracks->lanes, g_memdup2(&live->lane, sizeof(live->lane)));
}

static int compare_lanes(const void *a, const void *b)
{
	const struct lane *x = *(void *const *)a, *y = *(void *const *)b;

	if (x->kind != y->kind)
		return (int)x->kind - (int)y->kind;
	return (x->kind == LANE_TASK ? descending(x->busy, y->busy) : 0) ?:
									   descending(y->id, x->id);
}

static void free_lane(void *data)
{
	struct lane *lane = data;

	for (int kind = 0; kind < NR_TRACK_KINDS; kind++)
		g_clear_pointer(&lane->tracks[kind].spans, g_array_unref);
	g_free(lane);
}

static void survey_events(struct builder *builder)
{
	struct session *session = builder->session;

	if (has_samples(session, "sched:sched_switch"))
		builder->switches = session_event(session, "sched:sched_switch");
	builder->scheduled = builder->switches;
	for (unsigned int i = 0; i < session->nr_events; i++)
		builder->scheduled |= session->events[i].attr.context_switch;
	calls_init(&builder->calls, arch_find(session_fact(session, "machine") ?: ""));
	calls_attach(&builder->calls, session->events, session->nr_events);
}

struct tracks *tracks_read(struct session *session)
{
	g_autoptr(tracks_t) tracks = g_new0(struct tracks, 1);
	g_autoptr(GHashTable) cpus = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) tasks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autofree struct builder *builder = g_new0(struct builder, 1);
	const struct replay replay = { take_record, take_hit, builder, .unwanted_hits = true };
	struct live_lane recording = { .lane.kind = LANE_RECORDING };
	int error;

	tracks->lanes = g_ptr_array_new_with_free_func(free_lane);
	tracks->texts = g_string_chunk_new(MIB);
	tracks->first = NEVER;
	*builder = (struct builder){ session, tracks, &recording, cpus, tasks };
	filter_time_range(session, &builder->from, &builder->to);
	survey_events(builder);

	error = session_replay(session, &replay);
	finish_lane(NULL, &recording, builder);
	g_hash_table_foreach(cpus, finish_lane, builder);
	g_hash_table_foreach(tasks, finish_lane, builder);
	g_ptr_array_sort(tracks->lanes, compare_lanes);
	if (!error && !tracks->nr_spans)
		error = fail(ENODATA, "%s has nothing to show%s", session->path,
			     filters_given() ? " that passes the filters" : "");
	return error ? NULL : g_steal_pointer(&tracks);
}

void tracks_free(struct tracks *tracks)
{
	g_ptr_array_unref(tracks->lanes);
	g_string_chunk_free(tracks->texts);
	g_free(tracks);
}
