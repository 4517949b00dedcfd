// SPDX-License-Identifier: MIT
/*
 * Falls back to what an older kernel has. A kernel refuses an attr with a bit that it does not
 * know, and does not say which. So features come off a copy, newest first, until the kernel takes
 * it: the last one off is missing for certain. Only that one is given up, and the search starts
 * again. No version number is consulted, since vendors backport and configure features out.
 */
#include <sys/syscall.h>
#include <unistd.h>

#include "core/lib/byte_order.h"
#include "core/lib/message.h"
#include "drivers/describe/warnings.h"
#include "drivers/kernel/sysfs/event_source.h"
#include "drivers/source/perf/open.h"
#include "os/stderr.h"

#define PERF_FLAG_PID_CGROUP 4
#define PERF_FLAG_FD_CLOEXEC 8
#define PROBE_PERIOD	     1000000
#define MOST_PRECISE	     3

/* Bits of attr.flags, in the order of their fields. A big-endian compiler starts at the top. */
enum {
	FLAG_INHERIT = 1,
	FLAG_USE_CLOCKID = 25,
	FLAG_CONTEXT_SWITCH = 26,
	FLAG_NAMESPACES = 28,
	FLAG_KSYMBOL = 29,
	FLAG_BPF_EVENT = 30,
	FLAG_CGROUP = 32,
	FLAG_TEXT_POKE = 33,
	FLAG_BUILD_ID = 34,
};

enum need {
	ASKED, /* by the user, so its lack is an error */
	OPTIONAL,
	WEIGHT,		/* optional, and the plain weight takes its place */
	INHERITED_READ, /* optional, and only new together with PERF_SAMPLE_READ */
};

/* A feature is some bits in one of the attr's 64-bit words. */
struct feature {
	const char *name;
	u8 word, shift, width, need;
};

#define BITS(field, shift, width) \
	offsetof(struct perf_event_attr, field) / sizeof(u64), shift, width
#define MASK(field, mask) BITS(field, __builtin_ctzll(mask), 1)
#define FLAG(name)	  BITS(flags, CPU_IS_BIG_ENDIAN ? 63 - FLAG_##name : FLAG_##name, 1)
#define MAX_STACK	  BITS(sample_max_stack, CPU_IS_BIG_ENDIAN ? 16 : 32, 16)

/* The comments give the Linux release, which fixes the order. */
static const struct feature features[] = {
#if IS_ENABLED(CONFIG_EVENT_SYNTAX)
	{ "following new tasks with :S", FLAG(INHERIT), INHERITED_READ },	      /* 6.12 */
	{ "branch counters", MASK(branch_sample_type, PERF_SAMPLE_BRANCH_COUNTERS) }, /* 6.8 */
	{ "config3", BITS(config3, 0, 64) },					      /* 6.3 */
#endif
	{ "final loss counts", MASK(read_format, PERF_FORMAT_LOST), OPTIONAL }, /* 6.0 */
	{ "build ids in mappings", FLAG(BUILD_ID), OPTIONAL },			/* 5.12 */
#if HAS_NEWER_FEATURES
	{ "extended weights", MASK(sample_type, PERF_SAMPLE_WEIGHT_STRUCT), WEIGHT }, /* 5.12 */
	{ "--code-page-size", MASK(sample_type, PERF_SAMPLE_CODE_PAGE_SIZE) },	      /* 5.11 */
	{ "--data-page-size", MASK(sample_type, PERF_SAMPLE_DATA_PAGE_SIZE) },	      /* 5.11 */
	{ "--text-poke", FLAG(TEXT_POKE) },					      /* 5.9 */
	{ "--all-cgroups", MASK(sample_type, PERF_SAMPLE_CGROUP) },		      /* 5.7 */
	{ "--all-cgroups", FLAG(CGROUP) },					      /* 5.7 */
	{ "-j hw_index", MASK(branch_sample_type, PERF_SAMPLE_BRANCH_HW_INDEX) },     /* 5.7 */
	{ "BPF load records", FLAG(BPF_EVENT), OPTIONAL },			      /* 5.1 */
	{ "kernel symbol records", FLAG(KSYMBOL), OPTIONAL },			      /* 5.1 */
	{ "--phys-data", MASK(sample_type, PERF_SAMPLE_PHYS_ADDR) },		      /* 4.14 */
	{ "--namespaces", FLAG(NAMESPACES) },					      /* 4.12 */
	{ "--max-stack", MAX_STACK },						      /* 4.8 */
	{ "--switch-events", FLAG(CONTEXT_SWITCH) },				      /* 4.3 */
	{ "this clock (-k)", FLAG(USE_CLOCKID) },				      /* 4.1 */
#endif
};

const char *fallback_lacking;

/* The features that this kernel has been found to lack, by their index. */
static u32 missing;

int attr_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group, bool cgroup)
{
	/* With E2BIG the kernel writes its own size into the attr. */
	struct perf_event_attr copy = *attr;
	unsigned long flags = PERF_FLAG_FD_CLOEXEC | (cgroup ? PERF_FLAG_PID_CGROUP : 0);
	int fd;

	copy.size = sizeof(copy);
	do
		fd = syscall(SYS_perf_event_open, &copy, pid, cpu, group, flags);
	while (fd < 0 && errno == EINTR);
	return fd < 0 ? -errno : fd;
}

int attr_probe(const struct perf_event_attr *attr, bool sampled)
{
	struct perf_event_attr trial = *attr;
	int fd;

	trial.disabled = true;
	if (sampled && !trial.sample_period)
		trial.sample_period = PROBE_PERIOD;
	fd = attr_open(&trial, 0, ANY_CPU, NO_GROUP, false);
	if (fd == -EACCES) {
		trial.exclude_kernel = trial.exclude_hv = true;
		fd = attr_open(&trial, 0, ANY_CPU, NO_GROUP, false);
	}
	return fd < 0 ? fd : close(fd);
}

static bool feature_is(const struct feature *feature, enum need need)
{
	return HAS_NEWER_FEATURES && feature->need == need;
}

/* Returns whether @attr had the feature. */
static bool take_off(const struct feature *feature, struct perf_event_attr *attr)
{
	u64 *word = (u64 *)attr + feature->word;
	u64 mask = UINT64_MAX >> (64 - feature->width) << feature->shift;

	if (!(*word & mask) ||
	    (feature_is(feature, INHERITED_READ) && !(attr->sample_type & PERF_SAMPLE_READ)))
		return false;
	*word &= ~mask;
	if (feature_is(feature, WEIGHT))
		attr->sample_type |= PERF_SAMPLE_WEIGHT;
	return true;
}

struct place {
	pid_t pid;
	int cpu, group;
	bool cgroup;
};

static int open_at(const struct perf_event_attr *attr, const struct place *at)
{
	int fd = attr_open(attr, at->pid, at->cpu, at->group, at->cgroup);

	/*
	 * For a generic event the kernel finds the PMU of each kind of core by itself. On a hybrid
	 * x86 chip, though, the raw type is just that of the big cores.
	 */
	if (IS_ENABLED(CONFIG_EVENT_SYNTAX) && fd == -ENOENT && attr->type == PERF_TYPE_RAW) {
		struct perf_event_attr own = *attr;
		int type = pmu_core_type(at->cpu);

		own.type = type;
		if (type > PERF_TYPE_RAW)
			return attr_open(&own, at->pid, at->cpu, at->group, at->cgroup);
	}
	return fd;
}

static bool may_be_too_new(int result)
{
	return result == -EINVAL || result == -E2BIG;
}

/* The feature whose removal first changes the kernel's answer, or NULL. */
static const struct feature *find_missing(const struct event *event, const struct place *at)
{
	struct perf_event_attr trial = event->attr;

	for (const struct feature *feature = features; feature < features + ARRAY_SIZE(features);
	     feature++) {
		int fd;

		if (!take_off(feature, &trial))
			continue;
		fd = open_at(&trial, at);
		if (fd >= 0)
			close(fd);
		if (!may_be_too_new(fd))
			return feature;
	}
	return NULL;
}

/* Returns whether it is worth another try. */
static bool give_up_feature(struct event *event, const struct place *at)
{
	const struct feature *feature = find_missing(event, at);

	if (!feature)
		return false;
	if (feature_is(feature, ASKED)) {
		fallback_lacking = feature->name;
		return false;
	}
	missing |= 1u << (feature - features);
	warning_add("switched off, as this kernel lacks it: %s", feature->name);
	if (messages.verbose || feature_is(feature, INHERITED_READ))
		say("switched off, as this kernel lacks it: %s", feature->name);
	return true;
}

/* Where only the kernel is off limits, a profile of user space is still worth having. */
static int open_permitted(struct event *event, const struct place *at)
{
	static const char warning[] =
		"leaving out the kernel, as kernel.perf_event_paranoid demands";
	static bool has_warned;
	int fd = open_at(&event->attr, at);

	if (fd != -EACCES || event->own & EVENT_OWN_LEVELS || event_is_tracepoint(event))
		return fd;
	event->attr.exclude_kernel = event->attr.exclude_hv = true;
	fd = open_at(&event->attr, at);
	if (fd >= 0 && !has_warned) {
		has_warned = true;
		say(warning);
		warning_add(warning);
	}
	return fd;
}

int fallback_open(struct event *event, pid_t pid, int cpu, int group)
{
	const struct place at = { pid, cpu, group, IS_ENABLED(CONFIG_CGROUPS) && event->cgroup };
	bool any_precision = event_has(event, EVENT_MOST_PRECISE);

	fallback_lacking = NULL;
	if (any_precision) {
		event->attr.precise_ip = MOST_PRECISE;
		event->own &= ~EVENT_MOST_PRECISE;
	}
	for (;;) {
		int fd;

		for (unsigned int i = 0; i < ARRAY_SIZE(features); i++)
			if (missing >> i & 1)
				take_off(&features[i], &event->attr);
		fd = open_permitted(event, &at);
		if (may_be_too_new(fd) && give_up_feature(event, &at))
			continue;
		if (fd >= 0 || !any_precision || !event->attr.precise_ip)
			return fd;
		event->attr.precise_ip--;
	}
}
