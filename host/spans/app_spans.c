// SPDX-License-Identifier: MIT
#include "host/spans/app_spans.h"

#include <fnmatch.h>

#include "core/lib/message.h"
#include "core/span/span_digest.h"
#include "host/session/repeats.h"
#include "host/symbols/function_table.h"
#include "host/symbols/intern.h"

struct thread_spans {
	GArray *stack; /* of struct app_span */
	u64 too_deep;  /* more are open within those */
};

static void free_thread_spans(void *data)
{
	struct thread_spans *open = data;

	g_array_unref(open->stack);
	g_free(open);
}

struct app_spans *app_spans_new(struct session *session)
{
	struct app_spans *spans = g_new0(struct app_spans, 1);

	spans->spans = g_array_new(false, false, sizeof(struct app_span));
	spans->values = g_array_new(false, false, sizeof(struct app_value));
	spans->threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread_spans);
	spans->session = session;
	return spans;
}

void app_spans_free(struct app_spans *spans)
{
	g_array_unref(spans->spans);
	g_array_unref(spans->values);
	g_hash_table_unref(spans->threads);
	g_free(spans);
}

static bool admits(const struct app_spans *spans, const struct task *task, u64 start, u64 end)
{
	u64 first, last;

	filter_time_range(spans->session, &first, &last);
	return end >= first && filter_admits(spans->session, max(start, first), task, UNKNOWN_ID);
}

static void add_span(struct app_spans *spans, const struct app_span *span)
{
	if (admits(spans, &span->task, span->start, span->end))
		g_array_append_val(spans->spans, *span);
}

static void add_value(struct app_spans *spans, const struct app_value *value)
{
	if (admits(spans, &value->task, value->time, value->time))
		g_array_append_val(spans->values, *value);
}

static void begin(struct app_spans *spans, struct app_span span)
{
	struct thread_spans *open = g_hash_table_lookup(spans->threads,
							GUINT_TO_POINTER(span.task.tid));

	if (!open) {
		open = g_new0(struct thread_spans, 1);
		open->stack = g_array_new(false, false, sizeof(span));
		g_hash_table_insert(spans->threads, GUINT_TO_POINTER(span.task.tid), open);
	}
	span.depth = open->stack->len;
	if (span.depth < APP_SPAN_DEPTH_MAX) {
		g_array_append_val(open->stack, span);
		return;
	}
	open->too_deep++;
	spans->too_deep += admits(spans, &span.task, span.start, span.start);
}

static void end_innermost(struct app_spans *spans, struct thread_spans *open, u64 time,
			  bool is_open)
{
	struct app_span span = g_array_index(open->stack, struct app_span, open->stack->len - 1);

	g_array_set_size(open->stack, open->stack->len - 1);
	span.end = max(time, span.start);
	span.is_open = is_open;
	if (!is_open)
		spans->ended = span;
	add_span(spans, &span);
}

static void end(struct app_spans *spans, const struct task *task, u64 time)
{
	struct thread_spans *open = g_hash_table_lookup(spans->threads,
							GUINT_TO_POINTER(task->tid));

	if (open && open->too_deep)
		open->too_deep--;
	else if (open && open->stack->len)
		end_innermost(spans, open, time, false);
	else
		spans->stray_ends += admits(spans, task, time, time);
}

/* What becomes of the open spans of one process, or with pid 0 of all. */
struct sweep {
	struct app_spans *spans;
	u32 pid;
	u64 time;
	bool is_broken; /* else they were still open at that time */
};

static gboolean sweep_thread(void *tid, void *value, void *context)
{
	const struct sweep *sweep = context;
	struct thread_spans *open = value;
	const struct app_span *stack = (const void *)open->stack->data;

	if (open->stack->len && sweep->pid && stack->task.pid != sweep->pid)
		return false;
	for (guint i = 0; sweep->is_broken && i < open->stack->len; i++)
		sweep->spans->broken += admits(sweep->spans, &stack[i].task, stack[i].start,
					       sweep->time);
	while (!sweep->is_broken && open->stack->len)
		end_innermost(sweep->spans, open, sweep->time, true);
	return true;
}

static void sweep_threads(struct sweep sweep)
{
	g_hash_table_foreach_remove(sweep.spans->threads, sweep_thread, &sweep);
}

static void take_line(struct app_spans *spans, const struct span_line *line)
{
	const struct task *task = session_task(spans->session, line->pid, line->tid);
	const char *name = printable(line->name, sizeof(line->name));
	u64 time = spans->session->time;

	if (line->kind == SPAN_LINE_BEGIN)
		begin(spans, (struct app_span){ name, *task, time, .weight = 1 });
	else if (line->kind == SPAN_LINE_END)
		end(spans, task, time);
	else
		add_value(spans, &(struct app_value){ name, *task, time,
						      g_ascii_strtod(line->value, NULL), 1 });
}

static void take_exit(struct app_spans *spans, const struct record *record)
{
	const struct task_body *body = (const void *)record->body.at;
	void *open;

	if (record->body.size < sizeof(*body))
		return;
	open = g_hash_table_lookup(spans->threads, GUINT_TO_POINTER(body->tid));
	if (open && sweep_thread(NULL, open, &(struct sweep){ spans, 0, spans->session->time }))
		g_hash_table_remove(spans->threads, GUINT_TO_POINTER(body->tid));
}

/* Without a logbook, nothing but the triggers says that segments were left out before this one. */
static bool follows_window(const struct app_spans *spans)
{
	const struct session *session = spans->session;
	bool one_ended = false;

	for (guint i = 0; !session_info(session, "keep") && i < session->firings->len; i++) {
		struct period window = g_array_index(session->firings, struct firing, i).window;

		if (window.first < session->time && session->time < window.last)
			return false;
		one_ended |= window.last >= spans->segment_start && window.last <= session->time;
	}
	return one_ended;
}

static void take_detail(struct app_spans *spans, const struct record *record)
{
	size_t size;
	const struct note *note = note_of(record, &size);
	struct span_line line;
	u32 pid;

	if (is_loss_of(record, LOSS_TIER_CHANGE) ||
	    (starts_segment(record) && follows_window(spans)))
		sweep_threads((struct sweep){ spans, 0, spans->detail_time });
	spans->detail_time = spans->session->time;
	if (starts_segment(record))
		spans->segment_start = spans->session->time;
	else if (span_lines_lost(record, &pid))
		sweep_threads((struct sweep){ spans, pid, spans->detail_time, true });
	else if (note && record->type == NOTE_APP_GONE)
		sweep_threads((struct sweep){ spans, note->a, min(note->b, spans->detail_time) });
	else if (record->type == PERF_RECORD_EXIT)
		take_exit(spans, record);
	else if (span_line_read(record, &line))
		take_line(spans, &line);
}

/* The detail makes a span only if one of its stretches has both ends. */
static bool is_in_detail(const struct session *session, u64 start, u64 end)
{
	const struct period *stretch = last_at_or_below(session->reach.detail,
							start + LOGBOOK_RESOLUTION);

	return stretch && stretch->last >= end;
}

static void take_kept(struct app_spans *spans, const struct note *note, size_t size)
{
	struct session *session = spans->session;
	u64 end = session->time - min((u32)note->b * NSEC_PER_MSEC, session->time);
	u32 weight = max(note->b >> 32, 1);
	struct kept_span kept = { 0 };
	const struct task *task;
	const char *name;
	u64 start;

	memcpy(&kept, note->data, min(size, sizeof(kept)));
	start = kept.is_counter ? end : end - min(note->a, end);
	if (!kept.name[0] || is_in_detail(session, start, end))
		return;
	name = printable(kept.name, sizeof(kept.name));
	task = session_task(session, kept.pid, kept.tid);
	if (kept.is_counter)
		add_value(spans, &(struct app_value){ name, *task, end, (double)(s64)note->a / 1000,
						      weight, true });
	else
		add_span(spans, &(struct app_span){ name, *task, start, end, weight,
						    min(kept.depth, APP_SPAN_DEPTH_MAX - 1),
						    .in_logbook = true });
}

static void take(struct app_spans *spans, const struct record *record)
{
	struct session *session = spans->session;
	size_t size;
	const struct note *note = note_of(record, &size);

	spans->ended.name = NULL;
	if (!session->in_logbook)
		take_detail(spans, record);
	else if (note && record->type == NOTE_KEPT_SPAN)
		take_kept(spans, note, size);
	if (note && record->type == NOTE_LOSS && !session->is_repeat &&
	    (note->b == LOSS_SPANS || (note->b == LOSS_KEPT_SPANS &&
				       !is_in_detail(session, session->time, session->time))) &&
	    filter_admits(session, session->time, NULL, UNKNOWN_ID))
		spans->lost += max(note->a, 1);
}

void app_spans_follow(struct app_spans *spans, const struct record *record)
{
	g_array_set_size(spans->spans, 0);
	g_array_set_size(spans->values, 0);
	take(spans, record);
}

int app_spans_take(struct app_spans *spans, const struct record *record)
{
	take(spans, record);
	if (spans->spans->len + spans->values->len <= APP_SPANS_MAX)
		return 0;
	return fail(EFBIG,
		    "%s has more than %u spans and values of counters\n"
		    "pick a part of it with --time, --since or --comm",
		    spans->session->path, APP_SPANS_MAX);
}

static int compare_spans(const void *a, const void *b)
{
	const struct app_span *x = a, *y = b;

	return descending(y->start, x->start) ?: x->depth - y->depth;
}

static int compare_values(const void *a, const void *b)
{
	const struct app_value *x = a, *y = b;

	return descending(y->time, x->time);
}

void app_spans_close(struct app_spans *spans)
{
	sweep_threads((struct sweep){ spans, 0, spans->detail_time });
}

void app_spans_finish(struct app_spans *spans)
{
	app_spans_close(spans);
	g_array_sort(spans->spans, compare_spans);
	g_array_sort(spans->values, compare_values);
}

static int take_record(void *context, const struct record *record)
{
	return app_spans_take(context, record);
}

int app_spans_read(struct app_spans **result, struct session *session)
{
	struct app_spans *spans = *result = app_spans_new(session);
	int error = session_replay(session, &(struct replay){ take_record, .context = spans });

	app_spans_finish(spans);
	return error;
}

const struct app_span *app_spans_longest(const struct app_spans *spans, const char *pattern)
{
	const struct app_span *longest = NULL;

	for (guint i = 0; i < spans->spans->len; i++) {
		const struct app_span *span = &g_array_index(spans->spans, struct app_span, i);

		if ((!longest || app_span_length(span) > app_span_length(longest)) &&
		    (g_str_equal(pattern, span->name) || !fnmatch(pattern, span->name, 0)))
			longest = span;
	}
	return longest;
}
