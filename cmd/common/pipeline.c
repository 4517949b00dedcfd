// SPDX-License-Identifier: MIT
#include "cmd/common/pipeline.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/child.h"
#include "cmd/common/service.h"
#include "cmd/common/signals.h"
#include "cmd/common/target.h"
#include "cmd/common/triggers.h"
#include "core/codec/codec.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/pipe/plan.h"
#include "core/pipe/pressure.h"
#include "core/pipe/recorder.h"
#include "core/pipe/run.h"
#include "core/pipe/window.h"
#include "core/pipe/writer.h"
#include "core/task/tasks.h"
#include "drivers/sink/sinks.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/sources.h"

/* Per CPU: a perf ring, and two ftrace buffers. The rest are for signals and the like. */
#define MAX_LANES	     (CONFIG_MAX_CPUS * (IS_ENABLED(CONFIG_FTRACE) ? 3 : 1) + 8)
#define NAME_BYTES_PER_EVENT 48
#define COMMAND_LINE_MAX     200

/* Copies of stacks hold far more values that recur than other records do. */
#define STACK_MODEL_BITS \
	min(CONFIG_CODEC_MODEL_BITS + 2 * IS_ENABLED(CONFIG_DWARF), CODEC_MODEL_BITS_MAX)

#define SOURCE_IF(symbol, name) (IS_ENABLED(CONFIG_##symbol) ? &name##_source : NULL)

/* ftrace and BPF come before perf, since they add events and take over others. */
static const struct source *sources[] = {
	&signals_source,
	&system_source,
	SOURCE_IF(FTRACE, ftrace),
	SOURCE_IF(BPF_OUTPUT, bpf),
	&perf_source,
	SOURCE_IF(TRACEPOINTS, tracepoint),
	SOURCE_IF(CMD_TRACE, syscall),
	&kernel_source,
	SOURCE_IF(KSYMBOLS, ksymbol),
	SOURCE_IF(KERNEL_SYMBOLS, symbols),
	&tasks_source,
	SOURCE_IF(CGROUPS, cgroup),
	SOURCE_IF(DWARF, vdso),
	SOURCE_IF(KMSG, kmsg),
	SOURCE_IF(DAEMON, service),
	SOURCE_IF(TRIGGERS, window),
	NULL,
};

struct gate gate;
struct pipeline pipeline;

/* This is the memory budget: with the sources' own tables, all that mote will ever use. */
static struct event events[CONFIG_MAX_EVENTS];
static char event_names[CONFIG_MAX_EVENTS * NAME_BYTES_PER_EVENT];
static struct task task_table[ALIGN_UP(CONFIG_MAX_TASKS, TASK_WAYS)];
static struct map map_table[CONFIG_MAX_MAPS];
static struct mapped_file file_table[CONFIG_MAX_FILES];
static struct merge_slot merge_slots[MAX_LANES];
static struct pollfd polls[MAX_LANES];
static u64 codec_memory[CODEC_MEMORY(STACK_MODEL_BITS) / sizeof(u64) + 1];
static u8 queue_bytes[1 << CONFIG_QUEUE_BITS];

/* One huge page would make 2 MiB of tables resident, of which a few bytes may be in use. */
static void refuse_huge_pages(void)
{
	extern char edata[], end[];
	char *start = edata - (uintptr_t)edata % getpagesize();

	madvise(start, end - start, MADV_NOHUGEPAGE);
}

void pipeline_init(char **argv)
{
	static char command_line[COMMAND_LINE_MAX];
	struct buf line = buf_init(command_line, sizeof(command_line));

	if (!IS_ENABLED(CONFIG_TINY))
		refuse_huge_pages();
	for (; *argv; argv++)
		buf_printf(&line, line.length ? " %s" : "%s", *argv);
	plan.command_line = command_line;
	plan.clock = CLOCK_MONOTONIC;
	plan.events = events;
	plan.max_events = ARRAY_SIZE(events);
	plan.names = event_names;
	plan.names_left = sizeof(event_names);
	tasks.table = task_table;
	tasks.size = ARRAY_SIZE(task_table);
	tasks.maps = (struct maps){ map_table, file_table, CONFIG_MAX_MAPS, CONFIG_MAX_FILES, 0 };
	loop.merge = (struct merge){ merge_slots, 0, MAX_LANES };
	loop.polls = polls;
	writer.queue.bytes = queue_bytes;
	writer.queue.size = sizeof(queue_bytes);
	recorder.codec_memory = codec_memory;
}

static int open_sink(bool must)
{
	/* Until the sink can speak for itself, these suit any. */
	static const struct sink_traits provisional = {
		.payload_size = BLOCK_PAYLOAD_MAX,
		.restart_bytes = 16 * KIB,
		.segment_bytes = 128 * KIB,
	};
	struct sink_traits traits = { 0 };
	const struct sink *sink;
	int error;

	if (IS_ENABLED(CONFIG_BOOT) && pipeline.sink_is_there && !must &&
	    !pipeline.sink_is_there()) {
		triggers_use_history();
		writer.traits = provisional;
		return 0;
	}
	error = sink_open(&sink_settings, &traits, &sink);
	if (!error) {
		writer.traits = traits;
		writer.sink = sink;
	}
	return error;
}

/* musl's sched_setscheduler() refuses, as the call is for one thread. The writer inherits it. */
static int raise_priority(void)
{
	if (syscall(SYS_sched_setscheduler, 0, SCHED_FIFO, &pipeline.priority))
		return fail(errno, "cannot run at priority %u: %m\ngive 1 to 99, as root",
			    pipeline.priority);
	return 0;
}

static int start(void)
{
	if (IS_ENABLED(CONFIG_DAEMON) && pipeline.started)
		return pipeline.started();
	return plan.target.child ? child_start() : 0;
}

static void close_ranks(void)
{
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		if (sources[i])
			sources[count++] = sources[i];
	sources[count] = NULL;
}

static int run(const struct output *text)
{
	close_ranks();
	loop.sources = sources;
	loop.output = plan.recording ? &recorder_output : text;
	loop.gate = &gate;
	loop.start = start;
	recorder.open_sink = open_sink;
	recorder.model_bits = sampling.fields.sample_type & PERF_SAMPLE_STACK_USER ?
				      STACK_MODEL_BITS :
				      CONFIG_CODEC_MODEL_BITS;
	plan.own_tids[0] = getpid();
	if (plan.recording) {
		plan.own_tids[1] = writer_start();
		if (plan.own_tids[1] < 0)
			return plan.own_tids[1];
	}
	return loop_run();
}

static void summarize(int error)
{
	BUF(text, MESSAGE_MAX / 2);

	buf_printf(&text, "%llu samples", recorder.samples);
	if (IS_ENABLED(CONFIG_THINNING) && pressure_thinned())
		buf_printf(&text, " (%llu more thinned out)", pressure_thinned());
	if (IS_ENABLED(CONFIG_TRIGGERS) && window.in_use)
		buf_printf(&text, " (%u window%s stored)", window.count,
			   window.count == 1 ? "" : "s");
	buf_printf(&text, ", %llu lost, %llu bytes written to %s",
		   recorder.lost + (IS_ENABLED(CONFIG_THINNING) ? pressure_unreported() : 0),
		   writer.bytes, sink_settings.path);
	if (!error)
		say("%s", text.text);
	if (IS_ENABLED(CONFIG_DAEMON))
		service_end(!error, error ? "the recorder failed: see the kernel log" : text.text);
}

static int check_options(char **command)
{
	if (plan.flush_time && plan.flush_time < NSEC_PER_MSEC)
		return misuse("--flush is too short\ngive at least 1ms");
	if (IS_ENABLED(CONFIG_THINNING) && recorder.time_resolution > NSEC_PER_MSEC)
		return misuse("--time-resolution is too coarse\ngive at most 1ms, with its unit");
	return target_check(command) ?: IS_ENABLED(CONFIG_TRIGGERS) ? triggers_prepare() : 0;
}

int pipeline_run(char **command, const struct output *text)
{
	int error, status = 0;

	plan.recording = sink_settings.path;
	error = check_options(command);
	if (!error && *command)
		error = child_prepare(command, plan.recording && !strcmp(sink_settings.path, "-"));
	if (!error && IS_ENABLED(CONFIG_DAEMON) && pipeline.priority)
		error = raise_priority();
	if (!error)
		error = run(text);
	if (plan.target.child)
		status = child_finish();
	if (plan.recording)
		summarize(error);
	return error ?: status;
}
