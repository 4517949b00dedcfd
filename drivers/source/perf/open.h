/* SPDX-License-Identifier: MIT */
/*
 * From an event in the plan to open descriptors: configure.c completes its attr, fallback.c opens
 * it with what this kernel has, and descriptors.c does that for each task and CPU of the target.
 */
#pragma once

#include "drivers/kernel/sysfs/cpus.h"
#include "drivers/plan.h"

#define GROUP_MAX 32
/* A record's size has 16 bits. */
#define STACK_COPY_MAX 65528u

#define PERF_EVENT_IOC_ENABLE	  _IO('$', 0)
#define PERF_EVENT_IOC_DISABLE	  _IO('$', 1)
#define PERF_EVENT_IOC_SET_OUTPUT _IO('$', 5)
#define PERF_EVENT_IOC_SET_FILTER _IOW('$', 6, char *)
#define PERF_EVENT_IOC_ID	  _IOR('$', 7, u64 *)

/* As perf_event_open() takes them. */
#define ANY_TASK (-1)
#define ANY_CPU	 (-1)
#define NO_GROUP (-1)

/* Only an event that can be written with CONFIG_EVENT_SYNTAX has a leader, or CPUs of its own. */
static inline struct event *event_leader(struct event *event)
{
	return IS_ENABLED(CONFIG_EVENT_SYNTAX) ? &plan.events[event->leader] : event;
}

/* Whether its string or its kind has decided @matter, one of EVENT_. */
static inline bool event_has(const struct event *event, unsigned int matter)
{
	return IS_ENABLED(CONFIG_EVENT_SYNTAX) && event->own & matter;
}

static inline bool event_is_tracepoint(const struct event *event)
{
	return IS_ENABLED(CONFIG_TRACEPOINTS) && event->attr.type == PERF_TYPE_TRACEPOINT;
}

static inline bool event_is_cpu_wide(const struct event *event)
{
	return plan_is_system_wide() ||
	       (IS_ENABLED(CONFIG_EVENT_SYNTAX) && (event->cpu_wide || event->targets_only));
}

static inline bool event_is_ftrace(const struct event *event)
{
	return IS_ENABLED(CONFIG_FTRACE) && event->flags & NOTE_EVENT_FTRACE;
}

static inline bool event_is_own(const struct event *event)
{
	return IS_ENABLED(CONFIG_OFF_CPU) && event->flags & NOTE_EVENT_OWN;
}

static inline bool event_is_dummy(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
}

/* Whether its samples come from a core PMU's overflow interrupt. */
static inline bool event_needs_interrupt(const struct event *event)
{
	u32 type = event->attr.type;

	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW ||
	       (IS_ENABLED(CONFIG_EVENT_SYNTAX) && event->cpus);
}

#define for_each_perf_event(event) \
	for_each_event(event)      \
		if (!event_is_ftrace(event) && !event_is_own(event))

static inline void event_set_levels(struct event *event, bool user, bool kernel, bool hypervisor)
{
	event->attr.exclude_user = !user;
	event->attr.exclude_kernel = !kernel;
	event->attr.exclude_hv = !hypervisor;
	event->own |= EVENT_OWN_LEVELS;
}

/* configure.c */

/* Completes every attr for sampling. Returns the event that has the side band; NULL, reported. */
struct event *configure_sampling(void);
void configure_counting(void);
void configure_clock(struct perf_event_attr *attr);

/* fallback.c: these return a negative errno, silently. */

/* The system call itself, close-on-exec. With @cgroup, @pid is the descriptor of its folder. */
int attr_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group, bool cgroup);
/* Whether mote could count the event, or sample it, on itself. */
int attr_probe(const struct perf_event_attr *attr, bool sampled);
/* Opens @event, after taking out of its attr what this kernel lacks and mote can do without. */
int fallback_open(struct event *event, pid_t pid, int cpu, int group);
/* Whether this build has any option that an old kernel may lack. */
#define HAS_NEWER_FEATURES                                                      \
	(IS_ENABLED(CONFIG_EVENT_SYNTAX) || IS_ENABLED(CONFIG_SAMPLE_FIELDS) || \
	 IS_ENABLED(CONFIG_KSYMBOLS))
/* What the user asked for and the kernel lacks, if that is why fallback_open() last failed. */
extern const char *fallback_lacking;

/* explain.c: reports why the kernel refused @event, and what to do about it. Returns @error. */
int explain_refusal(const struct event *event, int error);

/* descriptors.c: these report their errors. */

struct descriptor {
	u64 id; /* the kernel's; it rises through the table */
	int fd; /* negative once its CPU has gone offline */
	u16 event;
	s16 cpu;
};

extern struct descriptor descriptors[];
extern unsigned int nr_descriptors;

#define for_each_descriptor(descriptor)                   \
	for (struct descriptor *descriptor = descriptors; \
	     (descriptor) < descriptors + nr_descriptors; (descriptor)++)

/* The CPUs that exist, once descriptors_prepare() has run. */
extern char present_cpus[CPU_LIST_MAX];

struct opening {
	/* Runs for each new descriptor. */
	int (*attach)(const struct descriptor *descriptor);
	bool any_cpu; /* a task's events are opened once, and not once per CPU */
	bool lenient; /* events that the machine lacks are left out, and are no error */
};

/* Finds the CPUs, checks them against -C, and raises the limit on open files. */
int descriptors_prepare(void);
/* Opens every event on the whole target, disabled. @how must last. */
int descriptors_open(const struct opening *how);
/* Closes the CPU-wide events of @cpu and opens them again, if it is online. */
int descriptors_reopen(int cpu);
/* Starts or stops the descriptors of @cpu, or all with ANY_CPU. */
void descriptors_enable(int cpu, bool on);
void descriptors_close(void);

/* The fields that the event's read_format lacks are 0. */
struct count {
	u64 value, enabled, running, lost;
};

struct count descriptor_read(const struct descriptor *descriptor);
