// SPDX-License-Identifier: MIT
/* mote-host script: a line for each occurrence, with its stack, among the marks and losses. */
#include <stdio.h>

#include "host/crash/crash_stack.h"
#include "host/crash/crash_text.h"
#include "host/session/annotation_text.h"
#include "host/session/exits.h"
#include "host/session/record_types.h"
#include "host/session/units.h"
#include "host/spans/app_spans.h"
#include "host/unwind/unwind.h"
#include "host/views/hooks.h"
#include "host/views/sample_text.h"

#define STACK_FIELDS (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)
#define COMM_WIDTH   16

DECLARE_REGISTRY(script_printers);

static bool shown[NR_FAMILIES];
static bool nanoseconds, dates, hide_stacks, source_lines, always_shown, only_crashes;
static u32 max_stack = STACK_DEPTH_MAX;

struct script {
	struct session *session;
	GString *line;
	bool has_cpu;
	u64 thinning;
	struct app_spans *spans;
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

static bool append_payload(const struct occurrence *occurrence, GString *line)
{
	const struct script_printer *printer;

	for_each_registered(script_printers, printer)
		if (printer->payload && printer->payload(occurrence, line))
			return true;
	return false;
}

static int print_occurrence(void *context, const struct occurrence *occurrence)
{
	struct script *script = context;
	u32 fields = occurrence->record->layout->sample_type;
	const struct script_printer *printer;
	bool has_stack = fields & STACK_FIELDS && !hide_stacks, has_payload;
	GString *line;

	for_each_registered(script_printers, printer)
		if (printer->lines && printer->lines(occurrence))
			return 0;

	line = start_line(script, occurrence->task, occurrence->cpu);
	if (occurrence->event->attr.type != PERF_TYPE_TRACEPOINT || occurrence->period > 1)
		g_string_append_printf(line, "%10llu ", occurrence->period);
	g_string_append_printf(line, "%s: ", occurrence->event->name);
	has_payload = append_payload(occurrence, line);
	if (!has_payload && !has_stack && fields & PERF_SAMPLE_IP)
		append_frame(line, stack_leaf(occurrence_exact_stack(occurrence)));
	/* Registers that were sampled to unwind with, or as a probe's arguments, are noise. */
	if (fields & PERF_SAMPLE_STACK_USER || has_payload)
		fields &= ~(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR);
	if (event_adds_lr(session_kernel(script->session), &occurrence->event->attr))
		fields &= ~PERF_SAMPLE_REGS_USER;
	sample_describe(script->session, occurrence->record, fields & ~SAMPLE_BASICS, line);
	if (has_stack)
		append_stack(line, occurrence_exact_stack(occurrence));
	puts(line->str);
	return 0;
}

static void print_annotation(struct script *script, const struct annotation *annotation,
			     const struct task *writer)
{
	const struct app_span *ended = &script->spans->ended;
	GString *line;

	/* The device repeats the factor at each restart. */
	if (annotation->kind == ANNOTATION_THINNING) {
		if (annotation->value == script->thinning)
			return;
		script->thinning = annotation->value;
	}
	if (!filter_admits(script->session, annotation->time, writer, UNKNOWN_ID))
		return;
	line = start_line(script, writer, UNKNOWN_ID);
	g_string_append_printf(line, "%s: ", annotation_name(annotation));
	annotation_describe(annotation, line);
	if (ended->name)
		g_string_append_printf(line, "  (%s took %s)", ended->name,
				       as_duration(app_span_length(ended)).text);
	puts(line->str);
}

/* The logbook writes these down some time after they happened. */
static void print_kept(struct script *script)
{
	const struct app_span *span = (const void *)script->spans->spans->data;
	const struct app_value *value = (const void *)script->spans->values->data;

	if (script->spans->spans->len)
		printf("%sspan: %s took %s at %s, and stands for %u\n",
		       start_line(script, &span->task, UNKNOWN_ID)->str, span->name,
		       as_duration(app_span_length(span)).text, as_seconds(span->start, false).text,
		       span->weight);
	if (script->spans->values->len)
		printf("%scounter: %s was %.15g at %s\n",
		       start_line(script, &value->task, UNKNOWN_ID)->str, value->name, value->value,
		       as_seconds(value->time, false).text);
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

static void print_crash(struct script *script, const struct crash *crash)
{
	struct session *session = script->session;
	const struct task task = { crash->head->pid, crash->head->tid, crash->thread, true };
	const struct task process = { task.pid, task.tid, crash->process, true };
	const struct arch_abi *abi = crash_abi(session, crash);
	struct crash_stack stack;
	GString *line;

	if (!filter_admits(session, session->time, &task, UNKNOWN_ID) &&
	    !filter_admits(session, session->time, &process, UNKNOWN_ID))
		return;
	line = start_line(script, &task, UNKNOWN_ID);
	g_string_append_printf(line, "crash: %s", crash_headline(crash));
	if (!hide_stacks) {
		stack = crash_unwind(session, crash);
		if (abi)
			crash_append_registers(crash, abi, line);
		append_stack(line, stack.sure);
		for (unsigned int i = 0; i < stack.nr_guessed; i++) {
			append_frame(g_string_append_c(line, '\t'), stack.guessed[i]);
			g_string_append(line, " ?\n");
		}
	}
	puts(line->str);
}

static void print_exits(struct script *script, const struct exits *exits)
{
	const struct task task = { exits->pid, exits->pid, exits->comm };
	GString *line;

	if (!filter_admits(script->session, script->session->time, &task, UNKNOWN_ID))
		return;
	line = start_line(script, *exits->comm ? &task : NULL, UNKNOWN_ID);
	exits_describe(exits, g_string_append(line, "exit: "));
	puts(line->str);
}

static int print_record(void *context, const struct record *record)
{
	struct script *script = context;
	struct annotation annotation;
	struct crash crash;
	struct exits exits;

	app_spans_follow(script->spans, record);
	if (crash_read(&crash, script->session, record))
		print_crash(script, &crash);
	if (record_is_sample(record) || record->type == NOTE_CRASH || only_crashes)
		return 0;
	if (annotation_of(script->session, record, &annotation))
		print_annotation(script, &annotation, mark_writer(script->session, record));
	else if (exits_read(script->session, record, &exits))
		print_exits(script, &exits);
	else if (record->type == NOTE_KEPT_SPAN)
		print_kept(script);
	else if (shown[record_kind(record->type)->family])
		print_side_band(script, record);
	return 0;
}

static int print_script(void *context, struct session *session)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(app_spans_t) spans = app_spans_new(session);
	struct script script = { session, line, session_has_field(session, PERF_SAMPLE_CPU), 1,
				 spans };
	const struct script_printer *printer;
	int error = 0;

	session_print_heading(session);
	for_each_registered(script_printers, printer)
		if (printer->begin && !error)
			error = printer->begin(session);
	if (!error)
		error = session_replay(session,
				       &(struct replay){ print_record,
							 only_crashes ? NULL : print_occurrence,
							 &script });
	flush_printers();
	for_each_registered(script_printers, printer)
		if (printer->end)
			printer->end();
	return error;
}

static int run(int argc, char **argv)
{
	return sessions_of_argument(argc, argv, print_script, NULL);
}

#define SHOW(name, family, help) OPTION(FLAG, "", "show-" name "-events", "", &shown[family], help)

/* clang-format off */
static const struct option_entry options[] = {
	OPTION(FLAG, "", "ns", "", &nanoseconds, "show times to the nanosecond"),
	OPTION(FLAG, "", "date", "", &dates, "show the device's wall clock, in UTC"),
	OPTION(FLAG, "G", "hide-call-graph", "", &hide_stacks, "show each sample on one line"),
	OPTION(UINT, "", "max-stack", "N", &max_stack, "show at most N frames of each stack"),
	OPTION(FLAG, "", "srcline", "", &source_lines, "show each frame's source file and line"),
	OPTION(FLAG, NEWER, "crashes", "", &only_crashes, "show only crashes, with their registers and stacks"),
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
