// SPDX-License-Identifier: MIT
/*
 * The live view. Records wait in a queue until the next flush, so that one pass over kallsyms finds
 * the names for all of them: the first milliseconds of a call graph hold a thousand new functions.
 */
#include <string.h>

#include "core/ftrace/graph.h"
#include "core/pipe/loop.h"
#include "core/pipe/plan.h"
#include "core/text/fields.h"
#include "core/text/lines.h"
#include "drivers/source/ftrace/ftrace.h"
#include "drivers/source/ftrace/symbols.h"

#define QUEUE_SIZE  (512 * KIB)
#define COMMENT_MAX 512

/* The record follows, as bytes. */
struct queued {
	const struct event *event;
	const struct layout *layout;
	char comm[COMM_SIZE];
	struct perf_event_header header[] __attribute__((aligned(sizeof(u64))));
};

static u64 queue[QUEUE_SIZE / sizeof(u64)];
static size_t queue_used;
static bool busy; /* a record has come since the last flush */

static void print_line(const struct buf *line)
{
	buf_add(line_begin(), line->text, line->length - 1);
	line_end();
}

static struct graph graph = { .name = symbols_print, .print = print_line };

static struct queued *queued_at(size_t offset)
{
	return (struct queued *)((char *)queue + offset);
}

static void print_record(const struct queued *queued)
{
	const char *comm = queued->comm[0] ? queued->comm : NULL;
	BUF(text, COMMENT_MAX);
	struct record record;

	record_parse(&record, queued->header, queued->layout);
	if (!record_is_sample(&record)) {
		if (!text_note(&text, &record))
			return;
		graph_flush(&graph);
		buf_printf(line_begin(), "# %s", text.text);
		line_end();
	} else if (!graph_put(&graph, queued->event, &record.sample, comm)) {
		text_event(&text, queued->event, &record, arch_kernel());
		graph_comment(&graph, &record.sample, comm, text.text);
	}
}

static void print_queue(void)
{
	for (size_t at = 0; at < queue_used;
	     at += sizeof(struct queued) + queued_at(at)->header->size)
		print_record(queued_at(at));
	queue_used = 0;
	if (lines_failed())
		loop_stop();
}

static void put(struct record *record)
{
	size_t size = sizeof(struct queued) + record_size(record);
	const char *comm = NULL;
	struct queued *queued;

	if (record_size(record) >= RECORD_MAX || size % sizeof(u64))
		return;
	if (size > sizeof(queue) - queue_used)
		print_queue();
	if (record_is_sample(record)) {
		symbols_want(record);
		comm = loop_task_name(record->sample.pid, record->sample.tid);
	}
	queued = queued_at(queue_used);
	*queued = (struct queued){ .event = record->event, .layout = record->layout };
	if (comm)
		memcpy(queued->comm, comm, strnlen(comm, sizeof(queued->comm) - 1));
	record_synthesize(record, queued->header);
	queue_used += size;
	busy = true;
}

static int open_text(void)
{
	graph.irq_info = ftrace_request.irq_info;
	return 0;
}

/* A held entry may be the first half of a leaf, unless nothing has followed it for a while. */
static int flush_text(void)
{
	int error;

	print_queue();
	if (!busy)
		graph_flush(&graph);
	busy = false;
	error = lines_flush();
	if (error == -EPIPE)
		loop_stop();
	return error == -EPIPE ? 0 : error;
}

static int close_text(bool started)
{
	busy = false;
	return flush_text();
}

const struct output ftrace_text = {
	.open = open_text,
	.put = put,
	.flush = flush_text,
	.close = close_text,
	.flush_time = TEXT_FLUSH_TIME,
};
