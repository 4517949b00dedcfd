// SPDX-License-Identifier: MIT
/* mote-host script: a line for each hit, with its stack, among the marks and losses. */
#include <stdio.h>

#include "host/session/moment.h"
#include "host/session/sideband.h"
#include "host/session/units.h"
#include "host/views/hooks.h"
#include "host/views/sample_text.h"

#define STACK_FIELDS (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)
#define COMM_WIDTH   16

DECLARE_REGISTRY(script_printers);

static bool shown[NR_FAMILIES];
static bool nanoseconds, dates, hide_stacks, source_lines, always_shown;
static u32 max_stack = STACK_DEPTH_MAX;

struct script {
	struct session *session;
	GString *line;
	bool has_cpu;
	u64 thinning;
};

static void flush_printers(void)
{
	const struct script_printer *printer;

	for_each_registered(script_printers, printer)
		if (printer->flush)
			printer->flush();
}

/* @task is NULL for what mote itself has to say. */
static GString *start_line(struct script *script, const struct task *task, u32 cpu)
{
	u64 time = script->session->time;
	u64 date = dates ? session_wall_time(script->session, time) : 0;
	GString *line = script->line;

	flush_printers();
	if (task)
		g_string_printf(line, "%*s %7d ", COMM_WIDTH, task->comm, (s32)task->tid);
	else
		g_string_printf(line, "%*s %7s ", COMM_WIDTH, "-", "-");
	if (script->has_cpu && cpu != UNKNOWN_ID)
		g_string_append_printf(line, "[%03u] ", cpu);
	else if (script->has_cpu)
		g_string_append(line, "[---] ");
	g_string_append_printf(
		line, "%12s: ", date ? as_date(date).text : as_seconds(time, nanoseconds).text);
	return line;
}

static void append_frame(GString *line, const struct frame *frame)
{
	g_string_append_printf(line, "%16llx %s", frame->address, frame->function);
	if (frame->named && !frame->inlined)
		g_string_append_printf(line, "+0x%llx", frame->offset);
	g_string_append_printf(line, " (%s)", frame->inlined ? "inlined" : frame->object->path);
	if (source_lines && frame->source)
		g_string_append_printf(line, " %s:%u", frame->source, frame->line);
}

static void append_stack(GString *line, const struct stack *stack)
{
	for (unsigned int i = 0; i < min(stack->depth, max_stack); i++) {
		g_string_append(line, "\n\t");
		append_frame(line, stack->frames[i]);
	}
	if (stack->end != STACK_WHOLE && stack->depth <= max_stack)
		g_string_append_printf(line, "\n\t%16x %s ([unknown])", 0, STACK_CUT_NAME);
	g_string_append_c(line, '\n');
}

static bool append_payload(const struct hit *hit, GString *line)
{
	const struct script_printer *printer;

	for_each_registered(script_printers, printer)
		if (printer->payload && printer->payload(hit, line))
			return true;
	return false;
}

static int print_hit(void *context, const struct hit *hit)
{
	struct script *script = context;
	u32 fields = hit->record->layout->sample_type;
	const struct script_printer *printer;
	bool has_stack = fields & STACK_FIELDS && !hide_stacks, has_payload;
	GString *line;

	for_each_registered(script_printers, printer)
		if (printer->lines && printer->lines(hit))
			return 0;

	line = start_line(script, hit->task, hit->cpu);
	if (hit->event->attr.type != PERF_TYPE_TRACEPOINT || hit->period > 1)
		g_string_append_printf(line, "%10llu ", hit->period);
	g_string_append_printf(line, "%s: ", hit->event->name);
	has_payload = append_payload(hit, line);
	if (!has_payload && !has_stack && fields & PERF_SAMPLE_IP)
		append_frame(line, stack_leaf(hit_exact_stack(hit)));
	/* Registers that were sampled to unwind with, or as a probe's arguments, are noise. */
	if (fields & PERF_SAMPLE_STACK_USER || has_payload)
		fields &= ~(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR);
	sample_describe(script->session, hit->record, fields & ~SAMPLE_BASICS, line);
	if (has_stack)
		append_stack(line, hit_exact_stack(hit));
	puts(line->str);
	return 0;
}

static void print_moment(struct script *script, const struct moment *moment)
{
	GString *line;

	/* The device repeats the factor at each restart. */
	if (moment->kind == MOMENT_THINNING) {
		if (moment->value == script->thinning)
			return;
		script->thinning = moment->value;
	}
	if (!filter_admits(script->session, moment->time, NULL, UNKNOWN_ID))
		return;
	line = start_line(script, NULL, UNKNOWN_ID);
	g_string_append_printf(line, "%s: ", moment_name(moment));
	moment_describe(moment, line);
	puts(line->str);
}

static void print_side_band(struct script *script, const struct record *record)
{
	struct session *session = script->session;
	u32 fields = record->layout ? record->layout->sample_type : 0;
	u32 cpu = fields & PERF_SAMPLE_CPU ? record->sample.cpu : UNKNOWN_ID;
	const struct task *task = NULL;
	GString *line;

	if (fields & PERF_SAMPLE_TID)
		task = session_task(session, record->sample.pid, record->sample.tid);
	if (!filter_admits(session, session->time, task, cpu))
		return;
	line = start_line(script, task, cpu);
	g_string_append(line, record_kind(record->type)->name);
	sideband_describe(session, record, line);
	puts(line->str);
}

static int print_record(void *context, const struct record *record)
{
	struct script *script = context;
	struct moment moment;

	if (record_is_sample(record))
		return 0;
	if (moment_of(record, script->session->time, &moment))
		print_moment(script, &moment);
	else if (shown[record_kind(record->type)->family])
		print_side_band(script, record);
	return 0;
}

static int print_script(struct session *session)
{
	g_autoptr(GString) line = g_string_new(NULL);
	struct script script = { session, line, session_has_field(session, PERF_SAMPLE_CPU), 1 };
	const struct script_printer *printer;
	int error = 0;

	for_each_registered(script_printers, printer)
		if (printer->begin && !error)
			error = printer->begin(session);
	if (!error)
		error = session_replay(session,
				       &(struct replay){ print_record, print_hit, &script });
	flush_printers();
	for_each_registered(script_printers, printer)
		if (printer->end)
			printer->end();
	return error;
}

static int run(int argc, char **argv)
{
	g_autoptr(session_t) session = NULL;

	return session_open_argument(&session, argc, argv) ?: print_script(session);
}

#define SHOW(name, family, help) OPTION(FLAG, "", "show-" name "-events", "", &shown[family], help)

/* clang-format off */
static const struct option_entry options[] = {
	OPTION(FLAG, "", "ns", "", &nanoseconds, "show times to the nanosecond"),
	OPTION(FLAG, "", "date", "", &dates, "show the device's wall clock, in UTC"),
	OPTION(FLAG, "G", "hide-call-graph", "", &hide_stacks, "show each sample on one line"),
	OPTION(UINT, "", "max-stack", "N", &max_stack, "show at most N frames of each stack"),
	OPTION(FLAG, "", "srcline", "", &source_lines, "show each frame's source file and line"),
	SHOW("task", FAMILY_TASK, "also show COMM, FORK and EXIT"),
	SHOW("mmap", FAMILY_MMAP, "also show MMAP and MMAP2"),
	SHOW("switch", FAMILY_SWITCH, "also show SWITCH"),
	SHOW("namespace", FAMILY_NAMESPACE, "also show NAMESPACES"),
	SHOW("cgroup", FAMILY_CGROUP, "also show CGROUP"),
	SHOW("bpf", FAMILY_BPF, "also show KSYMBOL and BPF_EVENT"),
	SHOW("text-poke", FAMILY_TEXT_POKE, "also show TEXT_POKE, with the old and new bytes"),
	SHOW("aux", FAMILY_AUX, "also show AUX, ITRACE_START and AUX_OUTPUT_HW_ID"),
	SHOW("throttle", FAMILY_THROTTLE, "also show THROTTLE and UNTHROTTLE"),
	SHOW("round", FAMILY_ROUND, "also show FINISHED_INIT and FINISHED_ROUND"),
	OPTION(FLAG, "", "show-lost-events", "", &always_shown, "taken for perf's sake: losses are always shown"),
	OPTION_END,
};
/* clang-format on */

static const struct command script_command = {
	.name = "script",
	.usage = "FILE",
	.summary = "print each sample with its stack, in time order, among marks and losses",
	.options = OPTION_TABLES(options, VIEW_OPTIONS),
	.run = run,
};
HOST_COMMAND(script_command);
