// SPDX-License-Identifier: MIT
/*
 * Probes, through the kprobe and uprobe PMUs. Unlike those defined in tracefs, they go away with
 * their descriptors, however mote ends. They have no format, so their values come from registers.
 */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/pipe/plan.h"
#include "core/text/fields.h"
#include "drivers/kernel/file.h"
#include "drivers/source/perf/kinds.h"
#include "drivers/source/perf/open.h"

/* In both PMUs' format/retprobe since they exist. */
#define RETURN_PROBE 1
/* Where ftrace owns a function's first instruction and will not share it, as on RISC-V. */
#define PAST_FTRACE_SITE 4

static int set_function(struct perf_event_attr *attr, const struct spec *spec)
{
	size_t length = strcspn(spec->name, "+");
	const char *function = plan_keep(spec->name, length);

	if (spec->name[length] && !parse_number(spec->name + length + 1, &attr->config2))
		return spec_error(spec, spec->name + length, "the offset must be a number");
	attr->config1 = (uintptr_t)function;
	return function ? 0 : -ENOSPC;
}

static int set_file(struct perf_event_attr *attr, const struct spec *spec)
{
	const char *path = plan_keep(spec->name, strlen(spec->name));
	struct stat status;

	if (stat(spec->name, &status))
		return fail(errno, "cannot probe '%s': %m", spec->name);
	if (!parse_number(spec->detail, &attr->config2) || attr->config2 >= (u64)status.st_size)
		return spec_error(spec, spec->detail,
				  "the offset must be a number of bytes within the file");
	attr->config1 = (uintptr_t)path;
	return path ? 0 : -ENOSPC;
}

static int try_probe(const struct perf_event_attr *probe)
{
	struct perf_event_attr attr = *probe;
	int fd;

	attr.size = sizeof(attr);
	attr.disabled = true;
	fd = attr_open(&attr, 0, ANY_CPU, NO_GROUP, false);
	if (fd < 0)
		return -fd;
	close(fd);
	return 0;
}

/* Only the kernel knows which places can be probed. What else it may refuse is perf's to explain.
 */
static int check_place(struct event *event, const struct spec *spec, bool in_kernel)
{
	const char *cause = "it must be the start of an instruction that can be probed";
	int error = try_probe(&event->attr);

	if (error == EINVAL && in_kernel && !strchr(spec->name, '+')) {
		bool is_return = event->attr.config == RETURN_PROBE;

		event->attr.config = 0;
		event->attr.config2 = PAST_FTRACE_SITE;
		error = try_probe(&event->attr) ? EINVAL : 0;
		if (!error && is_return)
			return fail(
				EINVAL,
				"cannot set '%s': ftrace owns the function's entry\n"
				"that needs CONFIG_KPROBES_ON_FTRACE, or no CONFIG_DYNAMIC_FTRACE",
				event->name);
	}
	if (!error || error == EACCES || error == EPERM || error == ENOSYS)
		return 0;
	if (in_kernel && (error == ENOENT || error == EINVAL))
		cause = "look in /proc/kallsyms: it may be inlined, barred from probes, or lack its "
			"CONFIG_ option or module";
	else if (error == EADDRNOTAVAIL)
		cause = "several functions have this name";
	return fail(error, "cannot set '%s': %m\n%s", event->name, cause);
}

int probe_add_event(const struct spec *spec)
{
	bool in_kernel = spec->kind == SPEC_KPROBE || spec->kind == SPEC_KRETPROBE;
	bool is_return = spec->kind == SPEC_KRETPROBE || spec->kind == SPEC_URETPROBE;
	const char *pmu = in_kernel ? "kprobe" : "uprobe";
	struct event *event;
	s64 type;
	int error;

	if (file_read_number(&type, "/sys/bus/event_source/devices/%s/type", pmu) < 0)
		return fail(ENODEV,
			    "this kernel has no %s PMU\n"
			    "it needs CONFIG_%cPROBE_EVENTS, Linux 4.17, and sysfs on /sys",
			    pmu, in_kernel ? 'K' : 'U');
	event = plan_add_event(spec->text, spec->head_length);
	if (!event)
		return -ENOSPC;

	event->attr.type = type;
	event->attr.config = is_return ? RETURN_PROBE : 0;
	event->attr.sample_period = 1;
	event->attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_REGS_INTR;
	event->attr.sample_regs_intr = probe_registers(arch_kernel(), is_return);
	/* A fork would read the name's pointer again, in the traced program, and could fail. */
	event->cpu_wide = true;
	event->targets_only = true;

	error = in_kernel ? set_function(&event->attr, spec) : set_file(&event->attr, spec);
	return error ? error : check_place(event, spec, in_kernel);
}
