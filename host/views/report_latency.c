// SPDX-License-Identifier: MIT
/* 'report --latency': a histogram of how long the calls of one kernel function took. */
#include <fnmatch.h>
#include <stdio.h>

#include "core/ftrace/entry.h"
#include "core/lib/message.h"
#include "host/views/hooks.h"
#include "host/views/report_text.h"

/* Bucket 0 is below a microsecond, and bucket N from 2^(N-1) up to 2^N microseconds. */
#define NR_BUCKETS 64
#define BAR_WIDTH  40

static const char *pattern;
static u64 buckets[NR_BUCKETS];
static u64 calls, total, shortest = NEVER, longest, longest_end;

static int take_occurrence(void *context, const struct occurrence *occurrence)
{
	struct ftrace_entry entry;
	u64 microseconds;

	if (!ftrace_read(context, occurrence->event, occurrence->sample, &entry) ||
	    entry.kind != FTRACE_EXIT ||
	    fnmatch(pattern, session_kernel_function(occurrence->session, entry.function), 0))
		return 0;
	microseconds = entry.duration / NSEC_PER_USEC;
	buckets[microseconds ? NR_BUCKETS - __builtin_clzll(microseconds) : 0]++;
	calls++;
	total += entry.duration;
	shortest = min(shortest, entry.duration);
	if (entry.duration >= longest) {
		longest = entry.duration;
		longest_end = occurrence->time;
	}
	return 0;
}

static int add(struct session *session)
{
	struct ftrace_reader reader = {};
	struct replay replay = { .occurrence = take_occurrence, .context = &reader };

	if (!session_has_samples(session, ftrace_event_names[FTRACE_EXIT]))
		return fail(ENODATA,
			    "%s has no durations of kernel functions\n"
			    "record them with 'mote ftrace -T %s -o FILE'",
			    session->path, pattern);
	return session_replay(session, &replay);
}

static void print_buckets(void)
{
	unsigned int first = NR_BUCKETS, last = 0;
	u64 most = 1;

	for (unsigned int i = 0; i < NR_BUCKETS; i++) {
		if (buckets[i]) {
			first = min(first, i);
			last = i;
			most = max(most, buckets[i]);
		}
	}
	printf("#%9s %10s %10s\n", "From us", "To us", "Calls");
	for (unsigned int i = first; i <= last; i++) {
		printf("%10llu %10llu %10llu  |", BIT(i) / 2, BIT(i), buckets[i]);
		for (u64 column = 0; column * most < buckets[i] * BAR_WIDTH; column++)
			putchar('#');
		putchar('\n');
	}
}

static int print_report(void)
{
	if (!calls)
		return fail(ENOENT,
			    "no call of '%s' returned in the recording\n"
			    "'report --functions' lists those that did",
			    pattern);
	printf("# %s: %llu calls, in us: min", pattern, calls);
	print_time(0, shortest, NSEC_PER_USEC);
	printf(", mean");
	print_time(0, total / calls, NSEC_PER_USEC);
	printf(", max");
	print_time(0, longest, NSEC_PER_USEC);
	printf(" (it returned at %.6f)\n#\n", (double)longest_end / NSEC_PER_SEC);
	print_buckets();
	return 0;
}

static bool asked(void)
{
	return pattern;
}

static const struct option_entry options[] = {
	OPTION(STRING, "", "latency", "FUNC", &pattern,
	       "a histogram of the durations of a kernel function, or of those that match a glob"),
	OPTION_END,
};

static const struct report_kind latency_report = {
	.options = options,
	.asked = asked,
	.add = add,
	.print = print_report,
};
REPORT_KIND(latency_report);
