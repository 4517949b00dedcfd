// SPDX-License-Identifier: MIT
/* The function tracers' lines in 'script'. */
#include <stdio.h>
#include <string.h>

#include "core/ftrace/graph.h"
#include "host/kernel/text.h"
#include "host/views/hooks.h"

static struct session *current;
static struct graph graph;

static void put_name(struct buf *line, u64 address)
{
	buf_puts(line, kernel_function(current, address));
}

static void print_line(const struct buf *line)
{
	fwrite(line->text, 1, line->length, stdout);
}

static int begin(struct session *session)
{
	const char *set_up = session_fact(session, FTRACE_FACT);

	current = session;
	graph = (struct graph){
		.name = put_name,
		.print = print_line,
		.irq_info = set_up && strstr(set_up, FTRACE_IRQ_INFO),
	};
	return 0;
}

static bool lines(const struct hit *hit)
{
	return graph_put(&graph, hit->event, hit->sample,
			 hit->task->named ? hit->task->comm : NULL);
}

static void flush(void)
{
	graph_flush(&graph);
}

static const struct script_printer graph_printer = {
	.begin = begin,
	.lines = lines,
	.flush = flush,
};
SCRIPT_PRINTER(graph_printer);
