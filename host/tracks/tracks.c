// SPDX-License-Identifier: MIT
#include "core/lib/message.h"
#include "core/span/span_line.h"
#include "host/crash/crash_text.h"
#include "host/session/annotation_text.h"
#include "host/symbols/intern.h"
#include "host/tracks/builder.h"

const char *const track_names[NR_TRACK_KINDS] = {
	[TRACK_MARKS] = "marks",	   [TRACK_LOSSES] = "losses",
	[TRACK_MESSAGES] = "kernel log",   [TRACK_TASKS] = "tasks",
	[TRACK_INTERRUPTS] = "interrupts", [TRACK_STATE] = "state",
	[TRACK_CALLS] = "system calls",	   [TRACK_EVENTS] = "events",
	[TRACK_FUNCTIONS] = "functions",   [TRACK_STACKS] = "samples",
	[TRACK_SPANS] = "spans",	   [TRACK_COUNTERS] = "counters",
};

static int check_size(const struct builder *builder)
{
	if (builder->nr_spans_before + builder->tracks->nr_spans <= SPANS_MAX)
		return 0;
	return fail(EFBIG,
		    "%s makes more than %u spans, which no browser would show\n"
		    "pick a part of it with --time, --comm, --cpu or --event",
		    builder->session->path, SPANS_MAX);
}

static void add_event(struct builder *builder, const struct occurrence *occurrence)
{
	struct track_group *group =
		&group_of_task(builder, occurrence->task, occurrence->cpu)->group;
	struct span span = { occurrence->time, occurrence->time, occurrence->event->name,
			     .style = SPAN_EVENT };
	BUF(detail, SPAN_TEXT_MAX);

	if (text_payload(&detail, occurrence->event, occurrence->record, builder->calls.kernel))
		span.detail = keep_text(builder, &detail);
	else
		span.detail = stack_leaf(occurrence_exact_stack(occurrence))->function;
	track_add(builder, &group->tracks[TRACK_EVENTS], span);
}

static int take_occurrence(void *context, const struct occurrence *occurrence)
{
	struct builder *builder = context;
	struct live_group *task;

	if (!occurrence->wanted) {
		take_unwanted_exit(builder, occurrence);
		return 0;
	}
	task = group_of_task(builder, occurrence->task, occurrence->cpu);
	/* After a loss, the next exit may be that of another call. */
	if (task->losses != builder->losses)
		track_close_all(builder, &task->group.tracks[TRACK_CALLS], 0);
	task->last_seen = occurrence->time;
	task->losses = builder->losses;
	if (builder->sink) {
		builder->tracks->last = max(builder->tracks->last, occurrence->time);
		if (builder->sink->occurrence(builder->sink->context, occurrence))
			return 0;
	}
	/* A switch that ends no known run is shown as any other event. */
	if (builder->sched.in_step && g_str_equal(occurrence->event->name, SCHED_SWITCH))
		return check_size(builder);
	if (!take_function(builder, occurrence) && !take_call(builder, occurrence) &&
	    !take_interrupt(builder, occurrence) && !take_stack(builder, occurrence))
		add_event(builder, occurrence);
	return check_size(builder);
}

static void take_crash(struct builder *builder, const struct crash *crash)
{
	const struct task thread = { crash->head->pid, crash->head->tid, crash->thread, true };
	const struct task process = { thread.pid, thread.tid, crash->process, true };
	u64 time = builder->session->time;
	BUF(text, SPAN_TEXT_MAX);

	if (!filter_admits(builder->session, time, &thread, UNKNOWN_ID) &&
	    !filter_admits(builder->session, time, &process, UNKNOWN_ID))
		return;
	buf_printf(&text, "crash: %s", crash_headline(crash));
	track_add(builder, &builder->recording->group.tracks[TRACK_MARKS],
		  (struct span){ time, time, keep_text(builder, &text), .style = SPAN_TRIGGER });
}

static void take_note(struct builder *builder, const struct record *record)
{
	struct track *track = &builder->recording->group.tracks[TRACK_LOSSES];
	u64 time = max(builder->session->time,
		       record->sample.time ? 0 : builder->session->totals.first_time);
	struct span span = { time, time, .style = SPAN_LOSS };
	const struct task *writer = mark_writer(builder->session, record);
	struct span_line line;
	struct annotation annotation;
	BUF(text, NOTE_DATA_MAX);
	BUF(detail, SPAN_TEXT_MAX);

	builder->losses += annotation_read(record, &annotation) && annotation_is_gap(&annotation);
	if (!text_note(&text, record) || span_line_read(record, &line) ||
	    (writer && !filter_admits(builder->session, time, writer, UNKNOWN_ID)))
		return;
	span.name = keep_text(builder, &text);
	if (writer) {
		buf_printf(&detail, "by %s %u", writer->comm, writer->tid);
		span.detail = keep_text(builder, &detail);
	}
	if (record->type == NOTE_KMSG) {
		track = &builder->recording->group.tracks[TRACK_MESSAGES];
		span.style = SPAN_MESSAGE;
	} else if (record->type == NOTE_MARK || record->type == NOTE_TRIGGER) {
		track = &builder->recording->group.tracks[TRACK_MARKS];
		span.style = record->type == NOTE_MARK ? SPAN_MARK : SPAN_TRIGGER;
	}
	track_add(builder, track, span);
}

/* exit_group never returns, and a task's last sample may be long before the end. */
static void take_exit(struct builder *builder, const struct record *record)
{
	const struct task_body *body = (const void *)record->body.at;
	struct live_group *task;

	if (record->body.size < sizeof(*body))
		return;
	task = g_hash_table_lookup(builder->tasks, GUINT_TO_POINTER(body->tid));
	if (task)
		track_close_all(builder, &task->group.tracks[TRACK_CALLS], builder->session->time);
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

/* A call goes on to the end, unless its task has ended, or may have in what was lost since. */
static u64 end_of_open_call(const struct builder *builder, const struct live_group *task)
{
	if (task->has_ended || task->losses != builder->losses)
		return task->last_seen;
	return builder->tracks->last;
}

/* Of anything but a call, nothing is known past its last record. */
static void finish_group(void *key, void *value, void *context)
{
	struct builder *builder = context;
	struct live_group *live = value;
	bool has_spans = false;

	finish_wait(live);
	for (int kind = 0; kind < NR_TRACK_KINDS; kind++) {
		struct track *track = &live->group.tracks[kind];

		if (kind == TRACK_COUNTERS)
			track->last = builder->tracks->last;
		track_close_all(builder, track,
				kind == TRACK_CALLS ? end_of_open_call(builder, live) : 0);
		g_clear_pointer(&track->open, g_array_unref);
		if (!track->spans)
			continue;
		g_array_sort(track->spans, compare_spans);
		live->group.busy = live->group.busy ?: busy_time(track);
		has_spans = true;
	}
	if (has_spans)
		g_ptr_array_add(builder->tracks->groups,
				g_memdup2(&live->group, sizeof(live->group)));
}

/* A tid that is used again is another task. */
static void take_fork(struct builder *builder, const struct task_body *body)
{
	struct live_group *old = g_hash_table_lookup(builder->tasks, GUINT_TO_POINTER(body->tid));

	if (!old)
		return;
	old->has_ended = true;
	finish_group(NULL, old, builder);
	g_hash_table_remove(builder->tasks, GUINT_TO_POINTER(body->tid));
}

static int take_record(void *context, const struct record *record)
{
	struct builder *builder = context;
	int error = app_spans_take(builder->application, record);
	struct crash crash;

	if (builder->sink)
		stream_catch_up(builder);
	if (error || !record->layout || record_is_sample(record))
		return error;
	if (record->type == PERF_RECORD_EXIT)
		take_exit(builder, record);
	else if (argument_tid(record))
		take_argument(builder, record);
	else if (record_fork(record))
		take_fork(builder, record_fork(record));
	else if (crash_read(&crash, builder->session, record))
		take_crash(builder, &crash);
	else
		take_note(builder, record);
	if (builder->sink)
		builder->sink->record(builder->sink->context, record);
	return check_size(builder);
}

static int compare_groups(const void *a, const void *b)
{
	const struct track_group *x = *(void *const *)a, *y = *(void *const *)b;

	if (x->kind != y->kind)
		return (int)x->kind - (int)y->kind;
	return (x->kind == GROUP_TASK ? descending(x->busy, y->busy) : 0) ?:
									    descending(y->id, x->id);
}

static void free_group(void *data)
{
	struct track_group *group = data;

	for (int kind = 0; kind < NR_TRACK_KINDS; kind++)
		g_clear_pointer(&group->tracks[kind].spans, g_array_unref);
	g_free(group);
}

/* A sleep is no span, so a task's first or last one may lie beyond them all. */
static void reach_waits(void *data, void *context)
{
	const struct track_group *group = data;
	struct tracks *tracks = context;

	for (int i = 0; i < WAITS_KEPT && group->waits[i].last; i++) {
		tracks->first = min(tracks->first, group->waits[i].first);
		tracks->last = max(tracks->last, group->waits[i].last);
	}
}

void tracks_sort(struct tracks *tracks)
{
	g_ptr_array_sort(tracks->groups, compare_groups);
}

static int build(struct tracks **result, struct session *session, size_t nr_spans_before,
		 const struct track_sink *sink)
{
	g_autoptr(tracks_t) tracks = g_new0(struct tracks, 1);
	g_autoptr(GHashTable) cpus = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) tasks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autofree struct builder *builder = g_new0(struct builder, 1);
	const struct sched_observer observer = { take_record, take_occurrence, take_interval,
						 builder };
	g_autoptr(app_spans_t) application = app_spans_new(session);
	struct live_group recording;
	int error;

	group_init(&recording, GROUP_RECORDING, 0);
	tracks->groups = g_ptr_array_new_with_free_func(free_group);
	tracks->parts = g_array_new(false, false, sizeof(struct track_part));
	tracks->texts = g_string_chunk_new(MIB);
	tracks->first = NEVER;
	*builder = (struct builder){ session, tracks, &recording, cpus, tasks };
	builder->nr_spans_before = nr_spans_before;
	builder->application = application;
	builder->sink = sink;
	builder->texts = text_set_new();
	filter_time_range(session, &builder->from, &builder->to);
	builder->scheduled = session_has_switches(session);
	calls_init(&builder->calls, arch_find(session_info(session, "machine") ?: ""));
	calls_attach(&builder->calls, session->events, session->nr_events);

	error = scheduler_replay(&builder->sched, session, &observer);
	if (sink)
		app_spans_close(application);
	else
		app_spans_finish(application);
	add_application(builder);
	error = error ?: check_size(builder);
	finish_scheduling(builder);
	finish_group(NULL, &recording, builder);
	g_hash_table_foreach(cpus, finish_group, builder);
	g_hash_table_foreach(tasks, finish_group, builder);
	if (sink)
		sink->finish(sink->context);
	scheduler_clear(&builder->sched);
	g_hash_table_unref(builder->texts);
	g_ptr_array_foreach(tracks->groups, reach_waits, tracks);
	tracks_sort(tracks);
	if (session_is_dated(session)) {
		tracks->first_date = session_wall_time(session, tracks->first);
		tracks->last_date = session_wall_time(session, tracks->last);
	}
	*result = g_steal_pointer(&tracks);
	return error;
}

int tracks_of_session(struct tracks **result, struct session *session, size_t nr_spans_before)
{
	return build(result, session, nr_spans_before, NULL);
}

int tracks_stream(struct session *session, const struct track_sink *sink)
{
	g_autoptr(tracks_t) tracks = NULL;

	return build(&tracks, session, 0, sink);
}

void tracks_free(struct tracks *tracks)
{
	g_ptr_array_unref(tracks->groups);
	g_array_unref(tracks->parts);
	g_string_chunk_free(tracks->texts);
	g_free(tracks);
}
