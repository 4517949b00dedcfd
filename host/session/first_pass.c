// SPDX-License-Identifier: MIT
#include "host/session/first_pass.h"

#include <syslog.h>

#include "core/lib/scan.h"
#include "core/span/span_line.h"
#include "host/session/annotation_text.h"
#include "host/session/deferred_chains.h"
#include "host/session/session_replay.h"
#include "host/symbols/intern.h"
#include "host/symbols/function_table.h"

static void count_annotation(struct session *session, const struct annotation *annotation)
{
	struct totals *totals = &session->totals;

	totals->gaps += annotation_is_gap(annotation);
	totals->kernel_messages += annotation->kind == ANNOTATION_KMSG;
	totals->thinned |= annotation->kind == ANNOTATION_THINNING && annotation->value > 1;
	if (annotation->kind == ANNOTATION_DAMAGE)
		totals->damaged_bytes += annotation->value;
	if (annotation->kind == ANNOTATION_UNNAMED)
		totals->unnamed += annotation->value;
}

static void add_annotation(struct session *session, const struct annotation *annotation)
{
	struct first_pass *first_pass = session->first_pass;

	if (annotation->kind == ANNOTATION_TIER)
		return;
	count_annotation(session, annotation);
	if (annotation->kind == ANNOTATION_KMSG && annotation->value > LOG_ERR)
		return;
	/* The device repeats the factor at each restart. */
	if (annotation->kind == ANNOTATION_THINNING) {
		if (annotation->value == first_pass->thinning)
			return;
		first_pass->thinning = annotation->value;
	}
	if (session->totals.annotations++ >= SESSION_ANNOTATIONS_MAX)
		return;
	g_array_append_val(session->annotations, *annotation);
	if (annotation->kind == ANNOTATION_DAMAGE) {
		first_pass->open_damage = session->annotations->len;
		first_pass->damage_is_in_logbook = session->in_logbook;
	}
}

/* The reason of a trigger that has timed one ends with its task. */
static const char *task_in_reason(const struct session *session, const char *reason)
{
	const char *task = g_strrstr(reason, " (task ");
	u64 tid;

	if (!task || !scan_literal(&task, " (task ") || !scan_number(&task, 10, &tid))
		return NULL;
	return g_hash_table_lookup(session->first_pass->names, GUINT_TO_POINTER(tid));
}

static void add_trigger(struct session *session, const struct note *note, size_t size)
{
	u64 time = session->time;
	struct firing firing = { time,
				 { time - min(note->a, time), time + min(note->b, NEVER - time) } };

	if (session->firings->len >= SESSION_ANNOTATIONS_MAX) {
		session_add_warning(
			session, "the recording has too many triggers: the last make no incidents");
		return;
	}
	firing.reason = printable(note->data, size);
	firing.task = task_in_reason(session, firing.reason);
	g_array_append_val(session->firings, firing);
}

static void take_note(struct session *session, u32 type, const struct note *note, size_t size)
{
	switch (type) {
	case NOTE_EVENT:
		session_events_add(session, note, size);
		break;
	case NOTE_INFO:
		session_info_add_lines(session, note->data, size);
		break;
	case NOTE_CLOCK:
		if (!session->is_repeat &&
		    clocks_add(session->first_pass->clocks, session->time, note))
			add_annotation(session,
				       &(struct annotation){ ANNOTATION_CLOCK_SET, session->time,
							     .value = note->a });
		break;
	case NOTE_FILE:
		files_add_piece(session, note, size);
		break;
	case NOTE_SYMBOL:
		session_symbols_add(session, note, size);
		break;
	case NOTE_TRIGGER:
		if (!session->is_repeat)
			add_trigger(session, note, size);
		break;
	case NOTE_END:
		session->totals.complete = true;
		break;
	}
}

/* Just enough to name the writers of marks without a replay. */
static void follow_names(GHashTable *names, const struct record *record)
{
	const struct comm_body *named = (const void *)record->body.at;
	const struct task_body *fork = record_fork(record);

	if (record->type == PERF_RECORD_COMM && record_string(record, sizeof(*named)))
		g_hash_table_insert(names, GUINT_TO_POINTER(named->tid),
				    (void *)printable(named->comm, COMM_SIZE));
	else if (fork)
		g_hash_table_insert(names, GUINT_TO_POINTER(fork->tid),
				    g_hash_table_lookup(names, GUINT_TO_POINTER(fork->ptid)));
}

static void take_annotation(struct session *session, const struct record *record)
{
	struct annotation annotation;
	struct span_line line;

	if (span_line_read(record, &line) || record->type == NOTE_KEPT_SPAN) {
		session->totals.span_lines++;
	} else if (record->type != NOTE_CLOCK && annotation_of(session, record, &annotation)) {
		if (annotation.tid)
			annotation.comm = g_hash_table_lookup(session->first_pass->names,
							      GUINT_TO_POINTER(annotation.tid));
		add_annotation(session, &annotation);
	}
}

static void take_side_band(struct session *session, const struct record *record)
{
	size_t size;
	const struct note *note = note_of(record, &size);
	const struct watcher *watcher = session->first_pass->watcher;

	if (watcher)
		watcher->record(watcher->context, session, record);
	if (note)
		take_note(session, record->type, note, size);
	if (record->type == PERF_RECORD_CALLCHAIN_DEFERRED)
		deferred_chains_add(session->first_pass->deferred_chains, record);
	follow_names(session->first_pass->names, record);
	if (session->is_repeat)
		return;
	session->totals.lost += record_lost_count(record);
	session->totals.throttles += record->type == PERF_RECORD_THROTTLE;
	take_annotation(session, record);
}

static void count_sample(struct session *session, const struct record *record, struct event *event,
			 u64 thinning)
{
	struct totals *totals = &session->totals;

	totals->samples++;
	totals->logbook_samples += session->in_logbook;
	totals->thinned |= thinning > 1;
	session->event_samples[record->layout->event]++;
	period_widen(&session->first_pass->sampled, session->time);
	if (!event->name)
		event->layout = *record->layout;
}

static int take_record(void *context, struct record *record, const struct place *place)
{
	struct session *session = context;
	struct first_pass *first_pass = session->first_pass;
	struct event *event = record->layout ? session_event_at(session, record->layout->event) :
					       NULL;

	session_move_to(session, place);
	disorder_add(&first_pass->disorder, place->index, place->time);
	period_widen(&session->extent, place->time);
	session->totals.records += !place->is_repeat && !is_loss_of(record, LOSS_TIER_CHANGE);
	if (first_pass->open_damage && record->sample.time &&
	    place->in_logbook == first_pass->damage_is_in_logbook &&
	    !is_loss_of(record, LOSS_TIER_CHANGE)) {
		g_array_index(session->annotations, struct annotation, first_pass->open_damage - 1)
			.until = session->time;
		first_pass->open_damage = 0;
	}

	if (!record_is_sample(record))
		take_side_band(session, record);
	else if (event && !place->is_repeat)
		count_sample(session, record, event, place->thinning);
	return 0;
}

static int by_time(const void *first, const void *second)
{
	const struct annotation *a = first, *b = second;

	return compare(a->time, b->time);
}

static GHashTable *file_table_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_byte_array_unref);
}

static void first_pass_init(struct session *session)
{
	struct first_pass *first_pass = session->first_pass = g_new0(struct first_pass, 1);

	first_pass->events = g_array_new(false, true, sizeof(struct event));
	first_pass->event_samples = g_array_new(false, true, sizeof(u64));
	first_pass->info_lines = g_hash_table_new(NULL, NULL);
	first_pass->info_values = g_hash_table_new(g_str_hash, g_str_equal);
	first_pass->names = g_hash_table_new(NULL, NULL);
	first_pass->symbols = number_table_new(NULL);
	first_pass->unfinished = file_table_new();
	first_pass->deferred_chains = deferred_chains_new();
	first_pass->formats = g_ptr_array_new_with_free_func(g_free);
	first_pass->clocks = clocks_new();
	first_pass->thinning = 1;
	disorder_init(&first_pass->disorder);
	session->info = g_array_new(false, false, sizeof(struct info_line));
	session->files = file_table_new();
	session->kernel_symbols = g_array_new(false, false, sizeof(struct kernel_symbol));
	session->annotations = g_array_new(false, false, sizeof(struct annotation));
	session->firings = g_array_new(false, false, sizeof(struct firing));
	session->reach.detail = g_array_new(false, false, sizeof(struct period));
}

int first_pass_run(struct session *session, const struct watcher *watcher)
{
	const struct input_recording *recording = session_recording(session);
	struct totals *totals = &session->totals;
	struct period times;
	int error;

	first_pass_init(session);
	session->first_pass->watcher = watcher;
	error = tier_merge_run(&(struct tier_merge){ recording, "reading", .reach = &session->reach,
						     .take = take_record, .context = session });
	totals->bytes = recording_bytes(recording);
	totals->wrapped = recording_lacks_start(recording);
	times = totals->samples ? session->first_pass->sampled : session->extent;
	totals->first_time = times.first;
	totals->last_time = times.last;
	session_events_finish(session);
	files_parse_formats(session);
	clocks_finish(session->first_pass->clocks);
	g_array_sort(session->kernel_symbols, by_start);
	g_array_sort(session->annotations, by_time);
	g_array_sort(session->firings, by_start);
	return error;
}

void first_pass_free(struct session *session)
{
	struct first_pass *first_pass = session->first_pass;

	keep_account(-(s64)(session->kernel_symbols->len * sizeof(struct kernel_symbol)));
	g_array_unref(session->info);
	g_hash_table_unref(session->files);
	g_array_unref(session->kernel_symbols);
	g_array_unref(session->annotations);
	g_array_unref(session->firings);
	g_array_unref(session->reach.detail);
	g_array_unref(first_pass->events);
	g_array_unref(first_pass->event_samples);
	g_hash_table_unref(first_pass->info_lines);
	g_hash_table_unref(first_pass->info_values);
	g_hash_table_unref(first_pass->names);
	g_hash_table_unref(first_pass->symbols);
	g_hash_table_unref(first_pass->unfinished);
	g_hash_table_unref(first_pass->deferred_chains);
	g_ptr_array_unref(first_pass->formats);
	g_array_unref(first_pass->clocks);
	disorder_clear(&first_pass->disorder);
	g_free(first_pass);
}
