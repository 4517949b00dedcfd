// SPDX-License-Identifier: MIT
/* The function tracers' lines in 'script'. */
#include <string.h>

#include "core/text/graph_printer.h"
#include "host/views/hooks.h"
#include "host/views/report_text.h"
#include "host/views/session_printer.h"

static struct session_printer output;
static struct graph graph;

static int begin(struct session *session)
{
	const char *set_up = session_info(session, FTRACE_INFO);

	session_printer_init(&output, session);
	graph = (struct graph){
		.printer = &output.printer,
		.irq_info = set_up && strstr(set_up, FTRACE_IRQ_INFO),
	};
	return 0;
}

static bool lines(const struct occurrence *occurrence)
{
	return graph_put(&graph, occurrence->event, occurrence->sample,
			 occurrence->task->named ? occurrence->task->comm : NULL);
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
