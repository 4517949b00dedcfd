// SPDX-License-Identifier: MIT
/* mote stat: counts events, and prints the totals on standard error in perf's columns. */
#include <signal.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/child.h"
#include "cmd/common/target.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "drivers/source/perf/counter.h"
#include "drivers/source/perf/perf.h"
#include "os/clock.h"

#define DEFAULT_EVENTS \
	"task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"

/* The lines of one interval, each of which remembers its last reading. */
#define MAX_LINES 1024
/* How often it looks whether the tasks of -p or -t have ended. */
#define TARGET_CHECK (100 * NSEC_PER_MSEC)
#define VALUE_MAX    32
#define WHOLE	     10000 /* in hundredths of a percent */

static u64 interval;
static bool per_cpu;
static const char *separator;

static const struct option_entry stat_options[] = {
	OPTION(MSEC, "I", "interval-print", "MS", &interval, "print the counts of each interval"),
	OPTION(FLAG, "A", "no-aggr", "", &per_cpu, "print each CPU's counts apart"),
	OPTION(STRING, "x", "field-separator", "TEXT", &separator, "print fields for a script"),
	OPTION_END,
};

static bool counts_time(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       event->attr.config <= PERF_COUNT_SW_TASK_CLOCK;
}

/* Ends a field: with the separator, or by filling its column; a negative width fills after it. */
static void add_field(struct buf *line, int width, const char *text)
{
	buf_printf(line, width < 0 ? "%-*s" : "%*s", separator ? 0 : max(width, -width), text);
	buf_puts(line, separator ?: " ");
}

static void add_number(struct buf *line, int width, const char *format, ...) PRINTF(3, 4);

static void add_number(struct buf *line, int width, const char *format, ...)
{
	BUF(text, VALUE_MAX);
	va_list arguments;

	va_start(arguments, format);
	buf_vprintf(&text, format, arguments);
	va_end(arguments);
	add_field(line, width, text.text);
}

static void add_count(struct buf *line, const struct event *event, const struct count *count)
{
	const u64 hundredth_ms = NSEC_PER_MSEC / 100;
	u64 value = count ? count_scaled(*count) : 0;

	if (!count)
		add_field(line, 18, "<not supported>");
	else if (count->enabled && !count->running)
		add_field(line, 18, "<not counted>");
	else if (counts_time(event))
		add_number(line, 18, "%llu.%02llu", value / NSEC_PER_MSEC,
			   value / hundredth_ms % 100);
	else
		add_number(line, 18, "%llu", value);
	add_field(line, -4, counts_time(event) ? "msec" : "");
}

/* @count is NULL if the machine lacks the event. */
static void print_line(u64 elapsed, int cpu, const struct event *event, const struct count *count)
{
	u64 running = count ? count->running : 0, share = WHOLE;
	BUF(line, MESSAGE_MAX);

	if (count && running < count->enabled)
		share = (u64)((double)running / (double)count->enabled * WHOLE);
	if (interval)
		add_number(&line, 16, "%llu.%09llu", elapsed / NSEC_PER_SEC,
			   elapsed % NSEC_PER_SEC);
	if (cpu != ANY_CPU)
		add_number(&line, -6, "CPU%d", cpu);
	add_count(&line, event, count);
	if (separator) {
		add_field(&line, 0, event->name);
		add_number(&line, 0, "%llu", running);
		add_number(&line, 0, "%llu.%02llu", share / 100, share % 100);
		/* perf's metric and its unit */
		add_field(&line, 0, "");
	} else {
		buf_printf(&line, "%s", event->name);
		if (event->cgroup)
			buf_printf(&line, " in %s", event->cgroup);
		if (share < WHOLE)
			buf_printf(&line, "  (%llu.%02llu%%)", share / 100, share % 100);
	}
	buf_putc(&line, '\n');
	write_all(STDERR_FILENO, line.text, line.length);
}

/* Prints what was counted since the last time, which @last remembers. */
static bool print_change(u64 elapsed, int cpu, const struct event *event, struct count *last)
{
	struct count now, change;

	if (!counter_read(event, cpu, &now))
		return false;
	change = (struct count){ now.value - last->value, now.enabled - last->enabled,
				 now.running - last->running };
	*last = now;
	print_line(elapsed, cpu, event, &change);
	return true;
}

static void print_counts(u64 elapsed)
{
	static struct count readings[MAX_LINES];
	struct count *last = readings;

	for_each_event(event) {
		bool supported = !per_cpu && print_change(elapsed, ANY_CPU, event, last++);

		for_each_cpu(cpu, per_cpu ? present_cpus : "")
			supported |= print_change(elapsed, cpu, event, last++);
		if (!supported)
			print_line(elapsed, ANY_CPU, event, NULL);
	}
}

static unsigned int count_lines(void)
{
	unsigned int lines = per_cpu ? 0 : plan.nr_events;

	for_each_cpu(cpu, per_cpu ? present_cpus : "")
		lines += plan.nr_events;
	return lines;
}

/* Returns false if the run is over before @deadline. */
static bool wait_until(u64 deadline, const sigset_t *signals)
{
	for (u64 now; (now = clock_read(CLOCK_MONOTONIC)) < deadline;) {
		u64 time = min(deadline - now, plan.target.child ? NSEC_PER_SEC : TARGET_CHECK);
		struct timespec timeout = { time / NSEC_PER_SEC, time % NSEC_PER_SEC };
		int number = sigtimedwait(signals, NULL, &timeout);

		if (number == SIGINT || number == SIGTERM || (plan.target.child && child_ended()) ||
		    target_gone())
			return false;
	}
	return true;
}

static int count(void)
{
	u64 start, stop, next;
	sigset_t signals;
	int error;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);

	if (!plan.delay)
		descriptors_enable(ANY_CPU, true);
	start = clock_read(CLOCK_MONOTONIC);
	error = plan.target.child ? child_start() : 0;
	if (error)
		return error;
	if (!plan.delay || wait_until(start += plan.delay, &signals)) {
		descriptors_enable(ANY_CPU, true);
		stop = plan.stop_after ? start + plan.stop_after : NEVER;
		next = interval ? start + interval : NEVER;
		for (; wait_until(min(next, stop), &signals) && next < stop; next += interval)
			print_counts(clock_read(CLOCK_MONOTONIC) - start);
	}
	descriptors_enable(ANY_CPU, false);
	stop = clock_read(CLOCK_MONOTONIC);
	stop -= min(start, stop);
	print_counts(stop);
	if (!interval && !separator) {
		BUF(line, MESSAGE_MAX);

		buf_printf(&line, "%8llu.%09llu seconds elapsed\n", stop / NSEC_PER_SEC,
			   stop % NSEC_PER_SEC);
		write_all(STDERR_FILENO, line.text, line.length);
	}
	return 0;
}

static int run_stat(int argc, char **argv)
{
	int error = target_check(argv), status = 0;

	if (!error && !plan.nr_events)
		error = perf_add_events(DEFAULT_EVENTS);
	if (!error && argc)
		error = child_prepare(argv, false);
	if (error)
		return error;
	if (per_cpu && !plan_is_system_wide())
		error = misuse("-A splits the counts of whole CPUs\nadd -a or -C");
	error = error ?: counters_open();
	if (!error && count_lines() > MAX_LINES)
		error = misuse("that is more than %d lines of counts\nname fewer events",
			       MAX_LINES);
	error = error ?: count();
	if (argc)
		status = child_finish();
	return error ?: status;
}

const struct command stat_command = {
	.name = "stat",
	.usage = "[-- COMMAND]",
	.summary = "count events",
	.options = OPTION_TABLES(stat_options, event_options, target_options),
	.runs_command = true,
	.run = run_stat,
};
