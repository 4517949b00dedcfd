/* SPDX-License-Identifier: MIT */
/*
 * The plan: what the user asked to have traced, and how. Options fill it in; from the moment that
 * the sources are open it does not change. The command gives it storage for the events.
 */
#pragma once

#include <sys/types.h>
#include <time.h>

#include "core/loop/loop.h"

/* The loop, the writer, and the workers for names, build ids, vitals and pstore. */
#define MAX_OWN_THREADS 6

/* With plan.is_init, the system's files are below this. */
#define SYSTEM_ROOT "/proc/1/root"

struct target {
	bool all_cpus;
	/* Checked lists for scan_range(), or NULL. */
	const char *cpus;
	const char *pids;
	const char *tids;
	pid_t child; /* the command, forked and waiting to exec; 0 if there is none */
};

struct plan {
	struct target target;
	struct event *events;
	unsigned int nr_events, max_events;
	char *names; /* room for plan_keep() */
	size_t names_left;
	clockid_t clock;     /* of every record's time */
	u64 delay;	     /* events start this long after the command */
	u64 stop_after;	     /* or 0 */
	u64 vitals_interval; /* or 0 */
	u64 keep;	     /* or 0 */
	bool detail_in_ram;
	bool crashes;
	bool is_daemon;
	bool spans;	 /* the rings of applications are read */
	bool no_samples; /* no perf event is opened */
	bool no_symbols;
	bool is_init; /* the recorder has a root of its own, with only /proc, /sys and /dev */
	bool exits;
	const char *command_line;	     /* mote's own, for the recording */
	bool recording;			     /* records go to a sink, and not to text lines */
	pid_t own_tids[MAX_OWN_THREADS + 1]; /* to keep mote out of its own trace; ends with 0 */
};

extern struct plan plan;

#define for_each_event(event)                   \
	for (struct event *event = plan.events; \
	     IS_ENABLED(CONFIG_PERF) && event < plan.events + plan.nr_events; event++)

/* Adds a zeroed event with its name (copied), index and leader set. NULL, reported, when full. */
struct event *plan_add_event(const char *name, size_t length);
/* A NUL-terminated copy that lasts for the run. NULL, reported, when there is no room. */
const char *plan_keep(const char *text, size_t length);

/* Takes what worker_start() returned. Returns 0 or that error. */
int plan_add_own_thread(pid_t tid);
/* The time on the clock of the records. */
u64 plan_now(void);

/* Whether CPUs are traced, whoever runs on them. A command then only sets the duration. */
bool plan_is_system_wide(void);

/* Whether the command and its children are what is traced. */
bool plan_traces_child(void);

/* Whether events should wait for the command's exec, to leave out mote's part of the child. */
bool plan_starts_on_exec(void);
