// SPDX-License-Identifier: MIT
/* What every segment says about the device and about the run's settings. */
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "core/lib/byte_order.h"
#include "core/lib/scan.h"
#include "core/recorder/emit.h"
#include "core/task/scrub.h"
#include "drivers/describe/describers.h"
#include "drivers/kernel/file.h"
#include "drivers/plan.h"

static u32 count_cpus(void)
{
	char text[64];
	const char *list = text;
	u32 first, last = 0;

	file_read(text, sizeof(text), "/sys/devices/system/cpu/present");
	while (scan_range(&list, &first, &last))
		;
	return last + 1;
}

static void begin_segment(struct recorder *recorder)
{
	struct utsname names;
	char boot_id[sizeof("01234567-89ab-cdef-0123-456789abcdef")];
	bool has_stacks = false;

	uname(&names);
	file_read(boot_id, sizeof(boot_id), "/proc/sys/kernel/random/boot_id");
	emit_info(recorder,
		  "version=" MOTE_VERSION "\nmachine=%s\nrelease=%s\nhostname=%s\ncpus=%u\n"
		  "page_size=%lu\nboot_id=%s\nclock=%d\nring_size=%llu\ncommand=%s",
		  names.machine, names.release, names.nodename, count_cpus(), getauxval(AT_PAGESZ),
		  boot_id, plan.clock, recorder->writer->traits.capacity, plan.command_line);
	if (CPU_IS_BIG_ENDIAN)
		emit_info(recorder, "byte_order=big");
	for_each_event(event)
		has_stacks |= event->attr.sample_stack_user;
	if (IS_ENABLED(CONFIG_DWARF) && has_stacks)
		emit_info(recorder, "scrubbed=%d", !recorder->scrubber->keep_all);
	if (IS_ENABLED(CONFIG_LOGBOOK) && plan.keep)
		emit_info(recorder, "keep=%llu\ndetail=%s", plan.keep,
			  plan.detail_in_ram ? "ram" : "ring");
	if (IS_ENABLED(CONFIG_VITALS) && plan.vitals_interval)
		emit_info(recorder, "vitals=%llu", plan.vitals_interval);
}

const struct describer device_describer = {
	.begin_segment = begin_segment,
};
