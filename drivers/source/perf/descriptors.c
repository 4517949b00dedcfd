// SPDX-License-Identifier: MIT
/* The table of open events: one descriptor for each event, CPU and traced thread. */
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/tracepoint/tracepoint.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/sysfs/cgroup.h"
#include "drivers/source/perf/open.h"

/* For buffers, sinks and the other sources. */
#define SPARE_FILES (256 + 4 * CONFIG_MAX_CPUS)
/* The kernel takes a filter of less than a page. */
#define FILTER_MAX 4096

struct descriptor descriptors[CONFIG_MAX_DESCRIPTORS];
unsigned int nr_descriptors;
char present_cpus[CPU_LIST_MAX];

static const struct opening *opening;

int descriptors_prepare(void)
{
	const rlim_t wanted = CONFIG_MAX_DESCRIPTORS + SPARE_FILES;
	int error = cpus_read_present(present_cpus);
	struct rlimit files;

	if (error < 0)
		return fail(-error, "cannot list the CPUs in /sys: %m");
	if (cpus_next(present_cpus, CONFIG_MAX_CPUS) >= 0)
		return fail(ERANGE, "this machine has more CPUs than CONFIG_MAX_CPUS");
	for_each_cpu(cpu, plan.target.cpus ?: "")
		if (!cpus_contain(present_cpus, cpu))
			return misuse("there is no CPU %d", cpu);

	/* Root may raise the hard limit too. The command is forked already, and keeps its own. */
	if (prlimit(0, RLIMIT_NOFILE, NULL, &files) || files.rlim_cur >= wanted)
		return 0;
	files.rlim_cur = files.rlim_max;
	if (prlimit(0, RLIMIT_NOFILE, &(struct rlimit){ wanted, max(wanted, files.rlim_max) },
		    NULL))
		prlimit(0, RLIMIT_NOFILE, &files, NULL);
	return 0;
}

/*
 * mote's own work would feed the trace that causes it. A switch away from mote, though, is all that
 * tells the host when the next task began to run.
 */
static bool hides_mote(const struct event *event)
{
	if (IS_ENABLED(CONFIG_OFF_CPU) && event->is_for_waits)
		return false;
	if (plan.recording && tracepoint_field(event->layout.tracepoint, "next_pid"))
		return false;
	return event_is_tracepoint(event) && event->attr.sample_period && event_is_cpu_wide(event);
}

static int apply_filter(const struct event *event, int fd)
{
	BUF(filter, FILTER_MAX);

	if (event->filter) {
		buf_putc(&filter, '(');
		buf_puts(&filter, event->filter);
		buf_putc(&filter, ')');
	}
	if (hides_mote(event))
		for (const pid_t *tid = plan.own_tids; *tid; tid++)
			buf_printf(&filter, "%scommon_pid != %d", filter.length ? " && " : "",
				   *tid);
	if (buf_full(&filter))
		return misuse("the filter of '%s' is longer than %d bytes", event->name,
			      FILTER_MAX);
	if (!filter.length || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter.text) || !event->filter)
		return 0;
	return fail(errno,
		    "the kernel refuses the filter '%s' for '%s': %m\n"
		    "the event's fields are in its format file in tracefs",
		    event->filter, event->name);
}

/* The ids of closed descriptors stay as long as they can, for the records still in the buffers. */
static void forget_closed(void)
{
	unsigned int kept = 0;

	for_each_descriptor(descriptor)
		if (descriptor->fd >= 0)
			descriptors[kept++] = *descriptor;
	nr_descriptors = kept;
}

/* Takes over @fd. */
static int add_descriptor(const struct event *event, int cpu, int fd)
{
	struct descriptor *descriptor;
	int error = 0;

	if (IS_ENABLED(CONFIG_HOTPLUG) && nr_descriptors == CONFIG_MAX_DESCRIPTORS)
		forget_closed();
	if (nr_descriptors == CONFIG_MAX_DESCRIPTORS) {
		close(fd);
		return fail(EMFILE,
			    "events times CPUs times threads exceed %d\n"
			    "use -a, or raise CONFIG_MAX_DESCRIPTORS",
			    CONFIG_MAX_DESCRIPTORS);
	}
	descriptor = &descriptors[nr_descriptors++];
	*descriptor = (struct descriptor){ .fd = fd, .event = event - plan.events, .cpu = cpu };
	if (ioctl(fd, PERF_EVENT_IOC_ID, &descriptor->id))
		return explain_refusal(event, -errno);
	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		error = apply_filter(event, fd);
	return error || !opening->attach ? error : opening->attach(descriptor);
}

/* Returns a descriptor or a negative errno, silently. */
static int open_event(struct event *event, pid_t tid, int cpu, int group)
{
	int folder, fd;

	if (!IS_ENABLED(CONFIG_CGROUPS) || !event->cgroup)
		return fallback_open(event, tid, cpu, group);
	folder = cgroup_open(event->cgroup);
	if (folder < 0)
		return folder;
	fd = fallback_open(event, folder, cpu, group);
	close(folder);
	return fd;
}

static bool belongs_at(struct event *event, pid_t tid, int cpu)
{
	if (event_is_cpu_wide(event) != (tid == ANY_TASK))
		return false;
	/* A task that is sampled on one CPU may have got its name and mappings on another. */
	if (cpu == ANY_CPU || (event->flags & NOTE_EVENT_HIDDEN && event_is_dummy(event)))
		return true;
	return cpus_contain(plan.target.cpus, cpu) &&
	       (!IS_ENABLED(CONFIG_EVENT_SYNTAX) || cpus_contain(event_leader(event)->cpus, cpu));
}

static bool may_leave_out(const struct event *event, int error, pid_t tid)
{
	/* The thread has ended, or the CPU is offline. */
	if (error == (tid == ANY_TASK ? -ENODEV : -ESRCH))
		return true;
	return IS_ENABLED(CONFIG_CMD_STAT) && opening->lenient &&
	       (error == -ENOENT || error == -EOPNOTSUPP || error == -ENODEV ||
		(error == -EINVAL && event->attr.type == PERF_TYPE_HW_CACHE));
}

static int open_events(pid_t tid, int cpu)
{
	int group = NO_GROUP;

	for_each_perf_event(event) {
		struct event *leader = event_leader(event);
		int fd, error;

		if (leader == event)
			group = NO_GROUP;
		else if (leader->attr.sample_type & PERF_SAMPLE_READ)
			event->attr.inherit = leader->attr.inherit;
		if (!belongs_at(event, tid, cpu))
			continue;
		fd = open_event(event, tid, cpu, group);
		if (fd < 0 && may_leave_out(event, fd, tid))
			continue;
		error = fd < 0 ? explain_refusal(event, fd) : add_descriptor(event, cpu, fd);
		if (error)
			return error;
		if (IS_ENABLED(CONFIG_EVENT_SYNTAX) && group == NO_GROUP)
			group = fd;
	}
	return 0;
}

/* An inherited event has a buffer only if it is bound to a CPU. That may be one still offline. */
static int open_thread(pid_t tid)
{
	int error = 0;

	if (IS_ENABLED(CONFIG_CMD_STAT) && opening->any_cpu && tid != ANY_TASK)
		return open_events(tid, ANY_CPU);
	for_each_cpu(cpu, present_cpus)
		error = error ?: open_events(tid, cpu);
	return error;
}

static int count_thread(void *context, const char *name)
{
	++*(unsigned int *)context;
	return 0;
}

static int open_listed_thread(void *context, const char *name)
{
	unsigned int *left = context;
	u64 tid;
	int error = parse_number(name, &tid) ? open_thread(tid) : 0;

	return error ?: !--*left;
}

/* Threads are listed oldest first. One that is born meanwhile has inherited the events already. */
static int open_process(pid_t pid)
{
	unsigned int threads = 0;
	int result;

	file_each_entry(count_thread, &threads, "/proc/%d/task", pid);
	if (!threads)
		return open_thread(pid);
	result = file_each_entry(open_listed_thread, &threads, "/proc/%d/task", pid);
	return min(result, 0);
}

static int open_list(const char *list, int (*open_one)(pid_t id))
{
	u32 first, last;
	int error = 0;

	while (list && scan_range(&list, &first, &last))
		for (u32 id = first; !error && id <= last; id++)
			error = open_one(id);
	return error;
}

int descriptors_open(const struct opening *how)
{
	int error;

	opening = how;
	error = open_thread(ANY_TASK)				  ?:
			open_list(plan.target.pids, open_process) ?:
			open_list(plan.target.tids, open_thread);
	if (!error && plan_traces_child())
		error = open_thread(plan.target.child);
	if (!error && !nr_descriptors && !how->lenient)
		return fail(ESRCH, "the target has ended");
	return error;
}

int descriptors_reopen(int cpu)
{
	for_each_descriptor(descriptor) {
		if (descriptor->cpu != cpu || descriptor->fd < 0 ||
		    !event_is_cpu_wide(&plan.events[descriptor->event]))
			continue;
		close(descriptor->fd);
		descriptor->fd = -1;
	}
	return open_events(ANY_TASK, cpu);
}

void descriptors_enable(int cpu, bool on)
{
	/* A group runs while its leader is on: so that one starts last, and stops first. */
	for (unsigned int i = 0; i < nr_descriptors; i++) {
		const struct descriptor *descriptor = &descriptors[on ? nr_descriptors - 1 - i : i];

		if (cpu != ANY_CPU && cpu != descriptor->cpu)
			continue;
		if (!on || !plan.events[descriptor->event].attr.enable_on_exec)
			ioctl(descriptor->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
			      0);
	}
}

void descriptors_close(void)
{
	while (nr_descriptors)
		close(descriptors[--nr_descriptors].fd);
}

struct count descriptor_read(const struct descriptor *descriptor)
{
	u64 format = plan.events[descriptor->event].attr.read_format;
	bool grouped = IS_ENABLED(CONFIG_EVENT_SYNTAX) && format & PERF_FORMAT_GROUP;
	/* At most a value, an id and a loss count for each member, and as many words in front. */
	u64 words[3 * (GROUP_MAX + 1)] = { 0 };
	const u64 *at = words;
	struct count count = { 0 };

	if (read(descriptor->fd, words, sizeof(words)) <= 0)
		return count;
	count.value = *at++;
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		count.enabled = *at++;
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		count.running = *at++;
	if (grouped)
		count.value = *at++;
	count.lost = at[!!(format & PERF_FORMAT_ID)];
	if (!(format & PERF_FORMAT_LOST))
		count.lost = 0;
	return count;
}
