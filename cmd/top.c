// SPDX-License-Identifier: MIT
/* mote top: the loop, with an output that shows a frame for each reading of the vitals. */
#include <strings.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/pipeline.h"
#include "core/lib/message.h"
#include "drivers/describe/task_scan.h"
#include "drivers/kernel/permission.h"
#include "drivers/plan.h"
#include "drivers/source/perf/open.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/vitals_source.h"
#include "drivers/top/hot_functions.h"
#include "drivers/top/process_table.h"

#define INTERVAL_MIN	  (100 * NSEC_PER_MSEC)
#define DEFAULT_LINES	  15
#define DEFAULT_FREQUENCY 249 /* out of step with every timer */
#define HEADING_LINES	  4

static u64 interval = 2 * NSEC_PER_SEC;
static u32 nr_frames, nr_lines;
static bool by_memory;
static const char *why_no_functions;
static struct screen screen;
static struct vitals before;
static struct hot_spots hot;
static u64 frame_began;
static int screen_error;

static int set_order(const char *text)
{
	by_memory = !strcasecmp(text, "mem") || !strcasecmp(text, "memory");
	if (!by_memory && strcasecmp(text, "cpu") != 0)
		return misuse("bad value '%s' for --sort\ngive cpu or memory", text);
	return 0;
}

static const struct option_entry top_options[] = {
	OPTION(TIME, "d", "interval", "TIME", &interval, "show a frame this often (2s)"),
	OPTION(UINT, "n", "frames", "N", &nr_frames, "stop after N frames"),
	OPTION(UINT, "E", "entries", "N", &nr_lines, "show N lines in each table"),
	OPTION(CALL, "s", "sort", "KEY", set_order, "order processes by cpu or memory"),
	OPTION(FLAG, "b", "batch", "", &screen.plain, "print frames in turn, even on a terminal"),
	OPTION_IF(TOP_FUNCTIONS, UINT, "F", "freq", "HZ", &sampling.frequency,
		  "samples a second (249)"),
	OPTION(FLAG, "", "no-samples", "", &plan.no_samples, "show only the processes"),
	OPTION_END,
};

static bool has_samples(void)
{
	return IS_ENABLED(CONFIG_TOP_FUNCTIONS) && !plan.no_samples;
}

/* What the screen has left, shared between the tables. */
static u32 lines_for_each_table(void)
{
	u32 room = screen.rows - min(screen.rows, HEADING_LINES);

	if (nr_lines || screen.rows > UINT16_MAX)
		return nr_lines ?: DEFAULT_LINES;
	return max(has_samples() ? room / 2 : room, 1);
}

static void show_frame(const struct vitals *now, u64 elapsed)
{
	u32 lines;

	screen_begin(&screen);
	print_system(&screen, &before, now);
	lines = lines_for_each_table();
	print_processes(&screen, &before, now, by_memory, lines);
	if (has_samples()) {
		print_functions(&screen, &hot, elapsed, lines);
	} else if (why_no_functions) {
		screen_line(&screen, "%s", "");
		screen_line(&screen, "no functions: %s", why_no_functions);
	}
	screen_error = screen_end(&screen);
}

static void put_vitals(struct output *output, const struct vitals *now)
{
	struct loop *loop = &pipeline.loop;

	if (before.nr_rows && !loop->stopping) {
		show_frame(now, loop->monotonic - frame_began);
		if (screen_error || screen.nr_frames == nr_frames)
			loop_stop(loop);
	}
	vitals_copy(&before, now);
	frame_began = loop->monotonic;
	if (has_samples()) {
		hot_spots_clear(&hot);
		tasks_doubt(loop->tasks, loop->monotonic);
	}
}

static void put(struct output *output, struct record *record)
{
	if (has_samples() && before.nr_rows)
		hot_spots_add(&hot, pipeline.loop.tasks, record);
}

static int open_output(struct output *output, struct loop *loop)
{
	return has_samples() ? plan_add_own_thread(hot_functions_start()) : 0;
}

static void synthesize(struct output *output)
{
	if (has_samples())
		scan_target(&pipeline.loop, NULL);
}

static int flush(struct output *output)
{
	return 0;
}

static int close_output(struct output *output, bool started)
{
	return screen_error == -EPIPE ? 0 : screen_error;
}

static const char *why_not_sample(void)
{
	static const struct perf_event_attr clock = { .type = PERF_TYPE_SOFTWARE,
						      .config = PERF_COUNT_SW_CPU_CLOCK };
	int fd;

	if (!IS_ENABLED(CONFIG_TOP_FUNCTIONS))
		return IS_ENABLED(CONFIG_PERF) ? "this build has no CONFIG_TOP_FUNCTIONS" :
						 "this build has no CONFIG_PERF";
	fd = attr_open(&clock, ANY_TASK, 0, NO_GROUP, false);
	if (fd >= 0)
		close(fd);
	if (permission_denied(fd))
		return permission_cure("run as root, to sample every CPU");
	return fd == -ENOSYS ? "this kernel has no perf events" : NULL;
}

static int top(int argc, char **argv)
{
	static struct output output = {
		.open = open_output,
		.synthesize = synthesize,
		.put = put,
		.put_vitals = put_vitals,
		.flush = flush,
		.close = close_output,
		.flush_time = NSEC_PER_SEC,
	};
	int error = 0;

	if (argc)
		return misuse("top takes no words, but got '%s'", *argv);
	if (interval < INTERVAL_MIN)
		return misuse("--interval is too short\ngive at least 100ms");
	if (access("/proc/uptime", R_OK))
		return fail(errno, "cannot read /proc/uptime: %m\nmount -t proc proc /proc");
	if (!plan.no_samples)
		why_no_functions = why_not_sample();
	if (why_no_functions)
		plan.no_samples = true;
	if (has_samples()) {
		sampling.frequency = sampling.frequency ?: DEFAULT_FREQUENCY;
		error = perf_add_events("cpu-clock");
	}
	plan.target.all_cpus = true;
	vitals_source_show(interval);
	return error ?: vitals_source_start() ?: pipeline_run(argv, &output);
}

const struct command top_command = {
	.name = "top",
	.usage = "",
	.summary = "show the busiest processes and functions, live",
	.options = OPTION_TABLES(top_options),
	.run = top,
};
