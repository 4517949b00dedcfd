// SPDX-License-Identifier: MIT
#include "core/span/open_spans.h"

static void remove_span(struct open_spans *spans, struct open_span *span)
{
	memmove(span, span + 1, (spans->table + --spans->count - span) * sizeof(*span));
}

static void begin(struct open_spans *spans, const struct span_line *line, u64 time)
{
	struct open_span *span, *outermost = NULL;
	unsigned int depth = 0;

	for (span = spans->table; span < spans->table + spans->count; span++)
		if (span->tid == line->tid && !depth++)
			outermost = span;
	if (depth == OPEN_SPANS_PER_THREAD || spans->count == OPEN_SPANS_MAX) {
		remove_span(spans, depth == OPEN_SPANS_PER_THREAD ? outermost : spans->table);
		spans->pushed_out++;
	}
	span = &spans->table[spans->count++];
	*span = (struct open_span){ time, line->pid, line->tid, depth };
	memcpy(span->name, line->name, sizeof(span->name));
}

/* What a record does to the spans that are open. */
struct ending {
	u32 pid, tid; /* whose; 0 for any */
	u64 time;     /* or 0 if it is not known whether they have ended */
	bool is_whole;
};

static bool read_ending(const struct record *record, struct ending *ending)
{
	const struct task_body *task = (const void *)record->body.at;
	size_t size;
	const struct note *note = note_of(record, &size);

	if (record->type == PERF_RECORD_EXIT && record->body.size >= sizeof(*task))
		*ending = (struct ending){ .tid = task->tid, .time = record->sample.time };
	else if (note && record->type == NOTE_APP_GONE)
		*ending = (struct ending){ note->a, .time = note->b };
	else
		return span_lines_lost(record, &ending->pid);
	return true;
}

void open_spans_observe(struct open_spans *spans, const struct record *record, span_end_fn *ended,
			void *context)
{
	struct ending ending = { 0 };
	struct span_line line;

	if (span_line_read(record, &line)) {
		if (line.kind == SPAN_LINE_BEGIN)
			begin(spans, &line, record->sample.time);
		if (line.kind != SPAN_LINE_END)
			return;
		ending = (struct ending){ 0, line.tid, record->sample.time, true };
	} else if (!spans->count || !read_ending(record, &ending)) {
		return;
	}
	for (unsigned int i = spans->count; i--;) {
		struct open_span *span = &spans->table[i];

		if ((ending.pid && span->pid != ending.pid) ||
		    (ending.tid && span->tid != ending.tid))
			continue;
		if (ending.time)
			ended(context, span, max(ending.time, span->start), ending.is_whole);
		remove_span(spans, span);
		if (ending.is_whole)
			return;
	}
}
