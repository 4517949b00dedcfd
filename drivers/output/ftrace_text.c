// SPDX-License-Identifier: MIT
/*
 * The live view. Records wait in a queue until the next flush, so that one pass over kallsyms finds
 * the names for all of them: the first milliseconds of a call graph hold a thousand new functions.
 */
#include <string.h>

#include "core/loop/loop.h"
#include "core/text/annotation.h"
#include "core/text/event_text.h"
#include "core/text/graph_printer.h"
#include "drivers/describe/kernel_names.h"
#include "drivers/describe/task_scan.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/ftrace.h"

#define QUEUE_SIZE (512 * KIB)

/* The record follows, as bytes. */
struct queued {
	struct event *event;
	const struct layout *layout;
	char comm[COMM_SIZE];
	struct perf_event_header header[] __attribute__((aligned(sizeof(u64))));
};

static struct loop *source_loop;
static u64 queue[QUEUE_SIZE / sizeof(u64)];
static size_t queued_bytes;
static bool busy; /* a record has come since the last flush */

static void put_function(void *context, struct buf *line, u64 address)
{
	kernel_name_print(line, address);
}

static const struct printer_ops printer_ops = { .kernel_function = put_function };
static struct printer printer;
static struct graph graph;

static struct queued *queued_at(size_t offset)
{
	return (struct queued *)((char *)queue + offset);
}

static void print_record(struct queued *queued)
{
	const char *comm = queued->comm[0] ? queued->comm : NULL;
	struct record record;

	record_parse_own(&record, queued->header, queued->layout);
	record.event = queued->event;
	graph_put_record(&graph, &record, comm, arch_kernel());
}

static void print_queue(void)
{
	for (size_t at = 0; at < queued_bytes;
	     at += sizeof(struct queued) + queued_at(at)->header->size)
		print_record(queued_at(at));
	queued_bytes = 0;
	if (printer_is_closed(&printer))
		loop_stop(source_loop);
}

static void put(struct output *output, struct record *record)
{
	size_t size = sizeof(struct queued) + record_size(record);
	const char *comm = NULL;
	struct annotation mark;
	struct queued *queued;

	if (record_size(record) >= RECORD_MAX || size % sizeof(u64))
		return;
	if (size > sizeof(queue) - queued_bytes)
		print_queue();
	if (record_is_sample(record)) {
		kernel_names_want(NULL, record);
		comm = tasks_name(source_loop->tasks, record->sample.pid, record->sample.tid);
	} else if (annotation_read(record, &mark) && mark.tid) {
		comm = tasks_name(source_loop->tasks, mark.value, mark.tid);
	}
	queued = queued_at(queued_bytes);
	*queued = (struct queued){ .event = record->event, .layout = record->layout };
	if (comm)
		memcpy(queued->comm, comm, strnlen(comm, sizeof(queued->comm) - 1));
	record_synthesize(record, queued->header);
	queued_bytes += size;
	busy = true;
}

static int open_text(struct output *output, struct loop *loop)
{
	source_loop = loop;
	printer.ops = &printer_ops;
	graph.printer = &printer;
	graph.irq_info = ftrace_request.irq_info;
	return 0;
}

static void synthesize(struct output *output)
{
	scan_target(source_loop, NULL);
}

/* A held entry may be the first half of a leaf, unless nothing has followed it for a while. */
static int flush_text(struct output *output)
{
	int error;

	print_queue();
	if (!busy)
		graph_flush(&graph);
	busy = false;
	error = printer_flush(&printer);
	if (printer_is_closed(&printer))
		loop_stop(source_loop);
	return error;
}

static int close_text(struct output *output, bool started)
{
	busy = false;
	return flush_text(output);
}

struct output ftrace_text = {
	.open = open_text,
	.synthesize = synthesize,
	.put = put,
	.flush = flush_text,
	.close = close_text,
	.flush_time = TEXT_FLUSH_TIME,
};
