// SPDX-License-Identifier: MIT
/* Completes the attrs from the options. No field is asked for that nothing needs. */
#include <string.h>

#include "arch/arch.h"
#include "core/lib/message.h"
#include "core/record/fields.h"
#include "drivers/describe/warnings.h"
#include "drivers/kernel/file.h"
#include "drivers/source/perf/open.h"
#include "drivers/source/perf/perf.h"

#define DEFAULT_FREQUENCY 4000

#define STACK_BITS (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)
/* What lies before the id in a sample, or in a trailer. perf wants it alike in all events. */
#define ID_PLACE_BITS (TRAILER_BITS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR)

static u64 allowed_frequency(u64 frequency)
{
	static bool has_warned;
	s64 limit;

	if (file_read_number(&limit, "/proc/sys/kernel/perf_event_max_sample_rate") < 0 ||
	    frequency <= (u64)limit)
		return frequency;
	if (!has_warned && frequency != FREQUENCY_MAX)
		say("sampling at %lld Hz, the limit in kernel.perf_event_max_sample_rate", limit);
	has_warned = true;
	return limit;
}

static void set_period(struct event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (!event_has(event, EVENT_OWN_PERIOD) && sampling.period) {
		attr->sample_period = sampling.period;
	} else if (!attr->sample_period) {
		attr->freq = true;
		attr->sample_freq = sampling.frequency ?: DEFAULT_FREQUENCY;
	}
	if (attr->freq)
		attr->sample_freq = allowed_frequency(attr->sample_freq);
}

static void add_asked_fields(struct event *event)
{
	const struct perf_event_attr *asked = &sampling.fields;
	struct perf_event_attr *attr = &event->attr;
	u64 bits = asked->sample_type;

	if (!HAS_RARE_FIELDS) {
		attr->sample_type |= bits;
		return;
	}
	if (event_has(event, EVENT_OWN_FIELDS))
		bits &= STACK_BITS;
	if (event_has(event, EVENT_OWN_STACK))
		bits &= ~(u64)STACK_BITS;
	if (asked->sample_type & PERF_SAMPLE_STACK_USER)
		bits = bits & PERF_SAMPLE_STACK_USER ? bits | PERF_SAMPLE_REGS_USER :
						       bits & ~(u64)PERF_SAMPLE_REGS_USER;
	attr->sample_type |= bits;
	if (bits & PERF_SAMPLE_REGS_USER)
		attr->sample_regs_user |= asked->sample_regs_user;
	if (bits & PERF_SAMPLE_REGS_INTR)
		attr->sample_regs_intr |= asked->sample_regs_intr;
	if (bits & PERF_SAMPLE_BRANCH_STACK && !attr->branch_sample_type)
		attr->branch_sample_type = asked->branch_sample_type;
	if (bits & PERF_SAMPLE_STACK_USER) {
		attr->sample_stack_user = attr->sample_stack_user ?: asked->sample_stack_user;
		attr->exclude_callchain_user = true;
	}
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN && !attr->sample_max_stack)
		attr->sample_max_stack = sampling.max_stack ?: asked->sample_max_stack;
}

static void warn_of_kernel_only_chains(const struct perf_event_attr *attr)
{
	static const char warning[] = "call chains end in the kernel, as it follows no frame "
				      "pointers on MIPS: use --call-graph dwarf";
	static bool has_warned;

	if (has_warned || !arch_kernel()->no_user_chains ||
	    (attr->sample_type & STACK_BITS) != PERF_SAMPLE_CALLCHAIN)
		return;
	has_warned = true;
	say(warning);
	warning_add(warning);
}

/* With it the host finds the caller of a function that has made no frame. */
static void add_link_register(struct perf_event_attr *attr)
{
	const struct arch_abi *kernel = arch_kernel();

	if (!kernel->chains_lack_lr || !(attr->sample_type & PERF_SAMPLE_CALLCHAIN) ||
	    attr->exclude_callchain_user)
		return;
	attr->sample_type |= PERF_SAMPLE_REGS_USER;
	attr->sample_regs_user |= BIT(kernel->lr);
}

static void set_fields(struct event *event)
{
	struct perf_event_attr *attr = &event->attr;
	bool traced = IS_ENABLED(CONFIG_EVENT_SYNTAX) && !(event->flags & NOTE_EVENT_PROFILE);
	bool samples_each = !attr->freq && attr->sample_period == 1;

	add_asked_fields(event);
	if (IS_ENABLED(CONFIG_DWARF)) {
		warn_of_kernel_only_chains(attr);
		add_link_register(attr);
	}
	attr->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	if (!traced || attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		attr->sample_type |= PERF_SAMPLE_IP;
	if (traced || plan_is_system_wide() || plan.target.cpus)
		attr->sample_type |= PERF_SAMPLE_CPU;
	/*
	 * With PERIOD a software event samples every occurrence, whatever its fixed period. Without
	 * it a tracepoint whose occurrences have weights, as sched_stat_runtime's do, samples every
	 * unit.
	 */
	if (attr->freq || (traced && samples_each && !event_has(event, EVENT_OWN_FIELDS)))
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	/* Neither an exact trace nor a series of readings can be thinned. */
	if (samples_each || attr->sample_type & PERF_SAMPLE_READ)
		event->flags &= ~NOTE_EVENT_PROFILE;
}

static void set_read_format(struct event *event)
{
	struct perf_event_attr *attr = &event->attr;
	struct event *leader = event_leader(event);

	attr->read_format = PERF_FORMAT_LOST;
	if (!IS_ENABLED(CONFIG_EVENT_SYNTAX) || !(attr->sample_type & PERF_SAMPLE_READ)) {
		attr->read_format |= PERF_FORMAT_TOTAL_TIME_RUNNING;
		return;
	}
	attr->read_format |= PERF_FORMAT_ID | sampling.fields.read_format;
	/* Leader sampling: the members only count, and the leader's samples read them. */
	if (leader != event && leader->attr.sample_type & PERF_SAMPLE_READ) {
		leader->attr.read_format |= PERF_FORMAT_GROUP;
		attr->sample_type = leader->attr.sample_type & ID_PLACE_BITS;
		attr->sample_period = 0;
		attr->freq = false;
	}
}

static void set_scope(struct event *event)
{
	struct perf_event_attr *attr = &event->attr;

	attr->size = sizeof(*attr);
	attr->disabled = true;
	if (!event_has(event, EVENT_OWN_INHERIT))
		attr->inherit = !sampling.no_inherit;
	if (event_is_cpu_wide(event))
		attr->inherit = false;
	else
		attr->enable_on_exec = plan_starts_on_exec();
}

void configure_clock(struct perf_event_attr *attr)
{
	attr->use_clockid = plan.clock != CLOCK_UNREADABLE;
	attr->clockid = attr->use_clockid ? plan.clock : 0;
}

/* Whether @event is on for all of the run, wherever the target goes. */
static bool sees_everything(const struct event *event)
{
	if (plan.delay || plan.target.cpus)
		return false;
	return !IS_ENABLED(CONFIG_EVENT_SYNTAX) ||
	       (event_is_cpu_wide(event) == plan_is_system_wide() && !event->cpus &&
		!event->cgroup && !event_has(event, EVENT_OWN_INHERIT) &&
		!(event->attr.sample_type & PERF_SAMPLE_READ));
}

/* A dummy event has no samples. It starts at once, so that nothing is missed during a delay. */
static struct event *add_dummy(const struct event *like)
{
	struct event *dummy = plan_add_event("dummy", strlen("dummy"));
	struct perf_event_attr *attr;

	if (!dummy)
		return NULL;
	attr = &dummy->attr;
	dummy->flags = NOTE_EVENT_HIDDEN;
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_DUMMY;
	attr->sample_period = 1;
	attr->sample_type = like ? like->attr.sample_type & ID_PLACE_BITS :
				   PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	attr->sample_id_all = true;
	event_set_levels(dummy, true, false, false);
	set_read_format(dummy);
	set_scope(dummy);
	configure_clock(attr);
	attr->disabled = plan_traces_child();
	attr->enable_on_exec = attr->disabled;
	return dummy;
}

static void ask_for_side_band(struct perf_event_attr *attr)
{
	attr->mmap = attr->mmap2 = attr->comm = attr->task = true;
	/* A build id takes the place of the inode, which live text needs to find the file. */
	attr->build_id = plan.recording;
	if (IS_ENABLED(CONFIG_KSYMBOLS))
		attr->ksymbol = attr->bpf_event = plan.recording;
	if (IS_ENABLED(CONFIG_CGROUPS)) {
		attr->cgroup = sampling.all_cgroups;
		attr->namespaces = sampling.namespaces;
	}
	if (IS_ENABLED(CONFIG_SAMPLE_FIELDS)) {
		attr->mmap_data = sampling.fields.mmap_data;
		attr->context_switch = sampling.switch_events;
		attr->text_poke = sampling.text_poke;
	}
}

/* Events that share a buffer need an id, and one in a fixed place if their layouts differ. */
static void add_ids(const struct event *first)
{
	u64 bit = 0;

	for_each_perf_event(event) {
		/* Of an event without samples, only the trailer is ever seen. */
		bool silent = !event->attr.sample_period || event_is_dummy(event);
		u64 differences = event->attr.sample_type ^ first->attr.sample_type;

		if (silent)
			differences &= ID_PLACE_BITS;
		if (differences)
			bit = PERF_SAMPLE_IDENTIFIER;
		else if (event != first && !bit)
			bit = PERF_SAMPLE_ID;
	}
	for_each_perf_event(event)
		if (!(event->attr.sample_type & PERF_SAMPLE_IDENTIFIER))
			event->attr.sample_type |= bit;
}

struct event *configure_sampling(void)
{
	struct event *first = NULL, *tracker;

	for_each_perf_event(event) {
		first = first ?: event;
		event->attr.sample_id_all = true;
		set_period(event);
		set_fields(event);
		set_read_format(event);
		set_scope(event);
		configure_clock(&event->attr);
	}
	tracker = first && sees_everything(first) ? first : add_dummy(first);
	if (tracker) {
		ask_for_side_band(&tracker->attr);
		add_ids(first ?: tracker);
	}
	return tracker;
}

void configure_counting(void)
{
	for_each_event(event) {
		struct perf_event_attr *attr = &event->attr;

		/* No gate picks the target's events out of a count, so a probe goes on the task. */
		if (event->targets_only) {
			event->targets_only = event->cpu_wide = false;
			attr->inherit = false;
			event->own |= EVENT_OWN_INHERIT;
		}
		attr->sample_type = attr->sample_period = 0;
		attr->freq = false;
		attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		set_scope(event);
	}
}
