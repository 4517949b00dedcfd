// SPDX-License-Identifier: MIT
/* An application's spans on its threads' tracks, and its counters on those of its process. */
#include "core/lib/message.h"
#include "host/tracks/builder.h"

static void add_span(struct builder *builder, const struct app_span *from)
{
	struct track_group *group = &group_of_task(builder, &from->task, UNKNOWN_ID)->group;
	struct span span = { max(from->start, builder->from),
			     min(from->end, builder->to),
			     from->name,
			     NULL,
			     from->depth,
			     SPAN_APPLICATION };
	BUF(detail, SPAN_TEXT_MAX);

	if (from->is_open)
		buf_puts(&detail, "it had not ended");
	else if (from->in_logbook)
		buf_printf(&detail, "from the logbook, where it stands for %u", from->weight);
	if (detail.length)
		span.detail = keep_text(builder, &detail);
	if (builder->sink && from->in_logbook)
		builder->sink->kept_span(builder->sink->context, group, &span);
	else
		track_add(builder, &group->tracks[TRACK_SPANS], span);
}

/* The main thread may have written nothing itself, and then goes by the name of one that did. */
static struct live_group *group_of_process(struct builder *builder, const struct task *thread)
{
	const struct task *leader = session_task(builder->session, thread->pid, thread->pid);
	struct task process = { thread->pid, thread->pid,
				leader->named ? leader->comm : thread->comm };

	return g_hash_table_lookup(builder->tasks, GUINT_TO_POINTER(thread->pid)) ?:
		       group_of_task(builder, &process, UNKNOWN_ID);
}

/* Each counter has a row, on which a value lasts until the next. */
static void add_value(struct builder *builder, const struct app_value *value)
{
	struct track *track =
		&group_of_process(builder, &value->task)->group.tracks[TRACK_COUNTERS];
	char number[G_ASCII_DTOSTR_BUF_SIZE];
	unsigned int row = 0;

	while (track_top(track, row) && track_top(track, row)->name != value->name)
		row++;
	if (row == SPAN_DEPTH_MAX) {
		builder->has_many_counters = true;
		return;
	}
	g_ascii_formatd(number, sizeof(number), "%.15g", value->value);
	track_replace(builder, track,
		      (struct span){ value->time, 0, value->name,
				     g_string_chunk_insert_const(builder->tracks->texts, number),
				     row, SPAN_COUNTER });
}

void add_application(struct builder *builder)
{
	const struct app_spans *application = builder->application;

	for (guint i = 0; i < application->spans->len; i++)
		add_span(builder, &g_array_index(application->spans, struct app_span, i));
	for (guint i = 0; i < application->values->len; i++) {
		const struct app_value *value = &g_array_index(application->values,
							       struct app_value, i);

		if (builder->sink)
			builder->sink->value(builder->sink->context, value);
		else
			add_value(builder, value);
	}
	if (builder->has_many_counters)
		say("%s: only the first %u counters of a process are shown", builder->session->name,
		    SPAN_DEPTH_MAX);
}
