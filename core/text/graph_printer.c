// SPDX-License-Identifier: MIT
/* Turns the function tracers' samples into lines. */
#include <string.h>

#include "core/text/annotation.h"
#include "core/text/event_text.h"
#include "core/text/graph_printer.h"

#define COMMENT_MAX 512
#define INDENT	    2
#define INDENT_MAX  100 /* levels; the kernel follows a task for 50 */
#define PLACE_TITLE "#       TIME  CPU             TASK-TID     | "
#define NO_DURATION NEVER

/* The bits of common_flags. */
enum {
	IRQS_OFF = 0x01,
	NEED_RESCHED = 0x04,
	IN_HARDIRQ = 0x08,
	IN_SOFTIRQ = 0x10,
	IN_NMI = 0x40,
};

static struct graph_place place_of(const struct sample *sample, const char *comm)
{
	struct graph_place place = { .time = sample->time, .cpu = sample->cpu, .tid = sample->tid };

	if (!sample->tid || !comm)
		comm = sample->tid ? "<...>" : "<idle>";
	memcpy(place.comm, comm, strnlen(comm, sizeof(place.comm) - 1));
	return place;
}

static struct buf *begin_line(const struct graph *graph, const struct graph_place *place)
{
	struct buf *line = line_begin(graph->printer);

	buf_printf(line, "%5llu.%06llu %3u) %16s-%-7u | ", place->time / NSEC_PER_SEC,
		   place->time % NSEC_PER_SEC / NSEC_PER_USEC, place->cpu, place->comm, place->tid);
	return line;
}

/* The kernel's marks for more than 10 us, 100 us and so on up to a second. */
static char slowness(u64 duration)
{
	const char *mark = " +!#*@$";

	for (u64 limit = 10 * NSEC_PER_USEC; duration > limit && mark[1]; limit *= 10)
		mark++;
	return *mark;
}

static void put_graph_columns(struct buf *line, u64 duration, u32 depth)
{
	if (duration == NO_DURATION)
		buf_pad(line, line->length + sizeof("$ 1234567.890 us") - 1);
	else
		buf_printf(line, "%c %7llu.%03llu us", slowness(duration), duration / NSEC_PER_USEC,
			   duration % NSEC_PER_USEC);
	buf_puts(line, " |  ");
	buf_pad(line, line->length + (size_t)INDENT * min(depth, INDENT_MAX));
}

static void put_function(const struct graph *graph, struct buf *line, u64 address)
{
	graph->printer->ops->kernel_function(graph->printer->context, line, address);
}

/* A line that is cut off still closes its brackets. */
static void end_line(const struct graph *graph, struct buf *line, const char *tail)
{
	size_t room = line->size - 1 - strlen(tail);

	buf_cut(line, min(line->length, room));
	buf_puts(line, tail);
	line_end(graph->printer);
}

static void print_title(struct graph *graph, bool function_graph)
{
	struct buf *line = line_begin(graph->printer);

	graph->titled = true;
	buf_puts(line, PLACE_TITLE);
	if (!function_graph && graph->irq_info)
		buf_puts(line, "IRQS | ");
	end_line(graph, line,
		 function_graph ? "        DURATION |  FUNCTION CALLS" : "FUNCTION <-CALLER");
}

/* An entry with a duration is a leaf. */
static void print_held(const struct graph *graph, struct graph_held *held, u64 duration)
{
	struct buf *line = begin_line(graph, &held->place);

	held->used = false;
	put_graph_columns(line, duration, held->depth);
	put_function(graph, line, held->function);
	end_line(graph, line, duration == NO_DURATION ? "() {" : "();");
}

/* Prints what must stand before a line of @place. Each CPU has an idle task 0 of its own. */
static void release(struct graph *graph, const struct graph_place *place)
{
	for (unsigned int slot = 0; slot < GRAPH_SLOTS; slot++) {
		struct graph_held *held = &graph->held[slot];

		if (held->used && (slot == place->cpu % GRAPH_SLOTS ||
				   (place->tid && held->place.tid == place->tid)))
			print_held(graph, held, NO_DURATION);
	}
}

static void put_irq_info(struct buf *line, const struct ftrace_entry *entry)
{
	unsigned int depth = entry->preempt_count & 0xf;
	char context = entry->flags & IN_SOFTIRQ ? 's' : '.';

	if (entry->flags & IN_NMI)
		context = 'z';
	else if (entry->flags & IN_HARDIRQ)
		context = context == 's' ? 'H' : 'h';
	buf_printf(line, "%c%c%c%c | ", entry->flags & IRQS_OFF ? 'd' : '.',
		   entry->flags & NEED_RESCHED ? 'n' : '.', context, ".123456789abcdef"[depth]);
}

static void print_entry(const struct graph *graph, const struct graph_place *place,
			const struct ftrace_entry *entry)
{
	struct buf *line = begin_line(graph, place);

	if (entry->kind == FTRACE_EXIT) {
		put_graph_columns(line, entry->duration, entry->depth);
		buf_puts(line, "} /* ");
		put_function(graph, line, entry->function);
		end_line(graph, line, " */");
	} else if (entry->kind == FTRACE_CALL) {
		if (graph->irq_info)
			put_irq_info(line, entry);
		put_function(graph, line, entry->function);
		buf_puts(line, " <-");
		put_function(graph, line, entry->parent);
		line_end(graph->printer);
	}
	for (unsigned int i = 0; i < entry->nr_callers; i++) {
		line = begin_line(graph, place);
		buf_puts(line, " => ");
		put_function(graph, line, ftrace_caller(entry, i));
		line_end(graph->printer);
	}
}

static bool ends(const struct graph_held *held, const struct graph_place *place,
		 const struct ftrace_entry *entry)
{
	return entry->kind == FTRACE_EXIT && held->used && held->function == entry->function &&
	       held->depth == entry->depth && held->place.tid == place->tid &&
	       held->place.cpu == place->cpu;
}

bool graph_put(struct graph *graph, const struct event *event, const struct sample *sample,
	       const char *comm)
{
	struct graph_held *held = &graph->held[sample->cpu % GRAPH_SLOTS];
	struct ftrace_entry entry;
	struct graph_place place;

	if (!ftrace_read(&graph->reader, event, sample, &entry))
		return false;
	if (!graph->titled)
		print_title(graph, entry.kind <= FTRACE_EXIT);
	place = place_of(sample, comm);
	graph->depths[sample->cpu % GRAPH_SLOTS] = entry.depth + (entry.kind == FTRACE_ENTRY);

	if (ends(held, &place, &entry)) {
		print_held(graph, held, entry.duration);
		return true;
	}
	release(graph, &place);
	if (entry.kind == FTRACE_ENTRY)
		*held = (struct graph_held){ place, entry.function, entry.depth, true };
	else
		print_entry(graph, &place, &entry);
	return true;
}

static void print_comment(struct graph *graph, const struct sample *sample, const char *comm,
			  const char *text)
{
	struct graph_place place = place_of(sample, comm);
	struct buf *line;

	release(graph, &place);
	line = begin_line(graph, &place);
	if (graph->reader.events[FTRACE_ENTRY] || graph->reader.events[FTRACE_EXIT])
		put_graph_columns(line, NO_DURATION, graph->depths[sample->cpu % GRAPH_SLOTS]);
	buf_puts(line, "/* ");
	buf_puts(line, text);
	end_line(graph, line, " */");
}

void graph_put_record(struct graph *graph, const struct record *record, const char *comm,
		      const struct arch_abi *kernel)
{
	BUF(text, COMMENT_MAX);
	struct annotation mark;

	if (!record_is_sample(record)) {
		if (!text_note(&text, record))
			return;
		graph_flush(graph);
		if (annotation_read(record, &mark) && mark.tid)
			buf_printf(&text, "  (by %s %u)", comm ?: "task", mark.tid);
		buf_printf(line_begin(graph->printer), "# %s", text.text);
		line_end(graph->printer);
	} else if (!graph_put(graph, record->event, &record->sample, comm)) {
		text_event(&text, record->event, record, kernel);
		print_comment(graph, &record->sample, comm, text.text);
	}
}

void graph_flush(struct graph *graph)
{
	for (;;) {
		struct graph_held *oldest = NULL;

		for (struct graph_held *held = graph->held; held < graph->held + GRAPH_SLOTS;
		     held++)
			if (held->used && (!oldest || held->place.time < oldest->place.time))
				oldest = held;
		if (!oldest)
			return;
		print_held(graph, oldest, NO_DURATION);
	}
}
