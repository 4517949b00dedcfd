/* SPDX-License-Identifier: MIT */
/* An event: one thing that is sampled or traced, as both programs know it. */
#pragma once

#include "arch/arch.h"
#include "core/record/note.h"

/* The most events in one recording, on any device. */
#define EVENTS_MAX 4096

/* What the event's own string or its kind has decided, so that options do not. */
enum {
	EVENT_OWN_PERIOD = 1 << 0, /* -F and -c pass it over */
	EVENT_OWN_STACK = 1 << 1,  /* -g and --call-graph do */
	EVENT_OWN_FIELDS = 1 << 2, /* and so do the options that add other sample fields */
	EVENT_OWN_INHERIT = 1 << 3,
	EVENT_OWN_LEVELS = 1 << 4,   /* :u, :k or :h */
	EVENT_MOST_PRECISE = 1 << 5, /* :P */
};

struct event {
	struct perf_event_attr attr;
	struct layout layout; /* layout.event is its index */
	const char *name;
	const char
		*arguments; /* of a USDT probe, as core/probe/probe_arguments.h has them; or NULL */
	u16 leader;	    /* the index of its group's leader; its own if it is alone */
	u16 flags;	    /* NOTE_EVENT_ */

	/* The rest is the device's. */
	u8 own;	       /* EVENT_ */
	bool cpu_wide; /* it is opened once per CPU whatever the target, and never inherited */
	/*
	 * It is opened CPU-wide since it cannot be inherited: the gate keeps the target's samples.
	 */
	bool targets_only;
	bool is_trigger;    /* --trigger added it */
	bool watch_only;    /* only the trigger sees its samples, as another event records them */
	bool is_for_waits;  /* only the tracker of --off-cpu does */
	const char *filter; /* for the kernel, in tracefs syntax */
	const char *cgroup; /* -G: a path below the mount point */
	const char *cpus;   /* those that its PMU serves, for scan_range(); NULL for all */
	/* Optional: gets each descriptor once it has a buffer, also on a CPU that comes online. */
	int (*opened)(const struct event *event, int cpu, int fd);
};

/* Whether the samples of @attr have the link register only to complete their call chains. */
static inline bool event_adds_lr(const struct arch_abi *kernel, const struct perf_event_attr *attr)
{
	return kernel && kernel->chains_lack_lr && attr->sample_type & PERF_SAMPLE_CALLCHAIN &&
	       attr->sample_regs_user == BIT(kernel->lr);
}
