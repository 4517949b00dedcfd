// SPDX-License-Identifier: MIT
/*
 * Probes, through the kprobe and uprobe PMUs. Unlike those defined in tracefs, they go away with
 * their descriptors, however mote ends. They have no format, so their values come from registers.
 */
#include "drivers/source/trace/probes.h"

#include <string.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/text/event_text.h"
#include "drivers/kernel/file.h"
#include "drivers/plan.h"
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

/*
 * Only the kernel knows which places can be probed. What else it may refuse is perf's to explain.
 */
int probe_check_place(struct event *event, const struct spec *spec)
{
	bool in_kernel = !spec_is_user_probe(spec->kind);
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

int probe_new_event(const struct spec *spec, struct event **result)
{
	bool in_kernel = !spec_is_user_probe(spec->kind);
	bool is_return = spec->kind == SPEC_KRETPROBE || spec->kind == SPEC_URETPROBE;
	const char *pmu = in_kernel ? "kprobe" : "uprobe";
	struct event *event;
	s64 type;

	if (file_read_number(&type, "/sys/bus/event_source/devices/%s/type", pmu) < 0)
		return fail(ENODEV,
			    "this kernel has no %s PMU\n"
			    "it needs CONFIG_%cPROBE_EVENTS, Linux 4.17, and sysfs on /sys",
			    pmu, in_kernel ? 'K' : 'U');
	event = *result = plan_add_event(spec->text, spec->head_length);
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
	return 0;
}

int kernel_probe_add_event(const struct spec *spec)
{
	struct event *event = NULL;
	int error = probe_new_event(spec, &event);

	if (!event)
		return error;
	return set_function(&event->attr, spec) ?: probe_check_place(event, spec);
}
