// SPDX-License-Identifier: MIT
#include "host/session/filter.h"

#include <fnmatch.h>
#include <string.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "host/session/provenance.h"
#include "host/session/timespan.h"

#define EVENTS_IN_MESSAGE 600

struct id_range {
	u32 first, last;
};

/* Each list is NULL until its option is given. */
static GArray *pids, *tids, *cpus;
static GPtrArray *comms, *event_patterns;
static struct timespan span;
static struct gate gate;
static u64 max_events;

static int add_ranges(GArray **ranges, const char *option, const char *text)
{
	const char *cursor = text;
	struct id_range range;

	provenance_add_filter(option, text);
	if (!*ranges)
		*ranges = g_array_new(false, false, sizeof(range));
	do {
		if (!scan_range(&cursor, &range.first, &range.last))
			return misuse("bad value '%s' for --%s\ngive numbers, such as 1,4-7", text,
				      option);
		g_array_append_val(*ranges, range);
		scan_blanks(&cursor);
	} while (*cursor);
	return 0;
}

/* The commas between an event's slashes are its own. */
static int add_patterns(GPtrArray **patterns, const char *option, const char *text, bool has_terms)
{
	bool in_terms = false;

	provenance_add_filter(option, text);
	if (!*patterns)
		*patterns = g_ptr_array_new();
	for (const char *start = text, *at = text;; at++) {
		in_terms ^= has_terms && *at == '/';
		if (*at && (*at != ',' || in_terms))
			continue;
		g_ptr_array_add(*patterns, g_strstrip(g_strndup(start, at - start)));
		if (!*(char *)(*patterns)->pdata[(*patterns)->len - 1])
			return misuse("bad value '%s' for --%s\ngive names with commas between",
				      text, option);
		if (!*at)
			return 0;
		start = at + 1;
	}
}

static int set_time(const char *text)
{
	provenance_add_filter("time", text);
	return timespan_parse(&span, text);
}

static int add_pids(const char *text)
{
	return add_ranges(&pids, "pid", text);
}

static int add_tids(const char *text)
{
	return add_ranges(&tids, "tid", text);
}

static int add_cpus(const char *text)
{
	return add_ranges(&cpus, "cpu", text);
}

static int add_comms(const char *text)
{
	return add_patterns(&comms, "comm", text, false);
}

static int add_events(const char *text)
{
	return add_patterns(&event_patterns, "event", text, true);
}

const struct option_entry filter_options[] = {
	OPTION(CALL, "", "time", "START,END", set_time,
	       "only this stretch: 12.5,13 or +1s,+2s or -500ms, or 25%,50%"),
	OPTION(CALL, "p", "pid", "PIDS", add_pids, "only these processes"),
	OPTION(CALL, "t", "tid", "TIDS", add_tids, "only these threads"),
	OPTION(CALL, "", "comm", "NAMES", add_comms, "only tasks of these names; globs work"),
	OPTION(CALL, "C", "cpu", "CPUS", add_cpus, "only these CPUs: 0,2-3"),
	OPTION(CALL, "e", "event", "EVENTS", add_events, "only these events; globs work"),
	OPTION_END,
};

const struct option_entry gate_options[] = {
	OPTION(STRING, "", "switch-on", "EVENT", &gate.switch_on,
	       "consider nothing until this event is seen"),
	OPTION(STRING, "", "switch-off", "EVENT", &gate.switch_off,
	       "consider nothing after it, until the next switch-on"),
	OPTION(FLAG, "", "show-on-off-events", "", &gate.show_switches,
	       "show those two events as well"),
	OPTION(NUMBER, "", "max-events", "N", &max_events, "stop after N events"),
	OPTION_END,
};

bool filter_has_time(void)
{
	return span.start.anchor || span.end.anchor;
}

bool filter_has_tasks(void)
{
	return pids || tids || comms;
}

bool filters_given(void)
{
	return filter_has_tasks() || cpus || event_patterns || filter_has_time() ||
	       gate.switch_on || gate.switch_off || max_events || selection_has_period();
}

static bool is_in(const GArray *ranges, u32 id)
{
	for (unsigned int i = 0; ranges && i < ranges->len; i++) {
		const struct id_range *range = &g_array_index(ranges, struct id_range, i);

		if (id >= range->first && id <= range->last)
			return true;
	}
	return !ranges;
}

static bool matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

static bool admits_comm(const char *comm)
{
	for (unsigned int i = 0; comms && i < comms->len; i++)
		if (matches(comms->pdata[i], comm))
			return true;
	return !comms;
}

void filter_time_range(const struct session *session, u64 *first, u64 *last)
{
	struct period times = { session->totals.first_time, session->totals.last_time };

	/* --time counts from the ends of the period. */
	times = period_overlap(times, session->period);
	times.last = max(times.first, times.last);
	timespan_apply(&span, &times.first, &times.last);
	times = period_overlap(times, session->period);
	*first = times.first;
	*last = times.last;
}

bool filter_admits(const struct session *session, u64 time, const struct task *task, u32 cpu)
{
	u64 first, last;

	filter_time_range(session, &first, &last);
	if (time < first || time > last || (cpu != UNKNOWN_ID && !is_in(cpus, cpu)))
		return false;
	return !task ||
	       (is_in(pids, task->pid) && is_in(tids, task->tid) && admits_comm(task->comm));
}

/* "cycles" also means "cycles:u" and "cycles/period=1000/", and "sched" all of "sched:*". */
static bool names_event(const char *pattern, const char *name)
{
	return matches(pattern, name) ||
	       (g_str_has_prefix(name, pattern) && strchr(":/", name[strlen(pattern)]));
}

static int refuse_event(const struct session *session, const char *pattern)
{
	g_autoptr(GString) names = g_string_new(NULL);
	unsigned int unlisted = 0;

	for (unsigned int i = 0; i < session->nr_events; i++) {
		if (session->events[i].flags & NOTE_EVENT_HIDDEN && !session->event_samples[i])
			continue;
		if (names->len < EVENTS_IN_MESSAGE)
			g_string_append_printf(names, " %s", session->events[i].name);
		else
			unlisted++;
	}
	if (unlisted)
		g_string_append_printf(names, " and %u more", unlisted);
	return misuse("--event: '%s' is not among the events of '%s'\nthey are:%s", pattern,
		      session->path, names->str);
}

static int choose_events(struct filter *filter, const struct session *session)
{
	for (unsigned int p = 0; p < event_patterns->len; p++) {
		bool found = false;

		for (unsigned int i = 0; i < session->nr_events; i++)
			if (names_event(event_patterns->pdata[p], session->events[i].name))
				found = filter->events[i] = true;
		if (!found)
			return refuse_event(session, event_patterns->pdata[p]);
	}
	return 0;
}

static void add_gate_to_provenance(void)
{
	g_autofree char *number = g_strdup_printf("%llu", max_events);

	if (gate.switch_on)
		provenance_add_filter("switch-on", gate.switch_on);
	if (gate.switch_off)
		provenance_add_filter("switch-off", gate.switch_off);
	if (gate.show_switches)
		provenance_add_filter("show-on-off-events", NULL);
	if (max_events)
		provenance_add_filter("max-events", number);
}

int filter_init(struct filter *filter, const struct session *session)
{
	int error = 0;

	*filter = (struct filter){ .gate = gate };
	add_gate_to_provenance();
	if (cpus && session->totals.samples && !session_has_field(session, PERF_SAMPLE_CPU))
		return fail(ENODATA,
			    "--cpu: the samples of '%s' do not say on which CPU they were taken\n"
			    "record with --sample-cpu",
			    session->path);
	if (event_patterns) {
		filter->events = g_new0(bool, session->nr_events);
		error = choose_events(filter, session);
	}
	return error ?: gate_init(&filter->gate, session->events, session->nr_events);
}

void filter_clear(struct filter *filter)
{
	g_free(filter->events);
}

bool filter_is_exhausted(const struct filter *filter)
{
	return max_events && filter->passed >= max_events;
}

/* The gate comes first, so that it switches on events and tasks that a filter hides. */
bool filter_wants(struct filter *filter, struct occurrence *occurrence)
{
	occurrence->gated = !gate_admit(&filter->gate, occurrence->event) ||
			    filter_is_exhausted(filter) ||
			    (filter->events && !filter->events[occurrence->event->layout.event]);
	if (occurrence->gated || (cpus && occurrence->cpu == UNKNOWN_ID) ||
	    !filter_admits(occurrence->session, occurrence->time, occurrence->task,
			   occurrence->cpu))
		return false;
	filter->passed++;
	return true;
}
