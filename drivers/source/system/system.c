// SPDX-License-Identifier: MIT
/* What every segment says about the device, and the references that tie its times to the date. */
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "core/lib/clock.h"
#include "core/lib/scan.h"
#include "core/pipe/loop.h"
#include "core/pipe/plan.h"
#include "core/pipe/run.h"
#include "core/pipe/writer.h"
#include "core/task/scrub.h"
#include "drivers/kernel/file.h"
#include "drivers/source/sources.h"

/* NTP slews both clocks alike, so a change in their distance is a step, or a suspend. */
#define CLOCK_STEP (20 * NSEC_PER_MSEC)

static u64 wall_offset;

static u64 read_wall_offset(void)
{
	u64 before, wall;

	/* Being preempted between the two readings would look like a step. */
	do {
		before = loop_now();
		wall = clock_read(CLOCK_REALTIME);
	} while (loop_now() - before > CLOCK_STEP / 2);
	return wall - before;
}

static void emit_clock(u64 offset)
{
	bool was_set = wall_offset && offset - wall_offset + CLOCK_STEP > 2 * CLOCK_STEP;

	wall_offset = offset;
	if (plan.clock != CLOCK_UNREADABLE)
		emit_note(NOTE_CLOCK, loop.time + offset, was_set, NULL, 0);
}

static void settle(bool last)
{
	u64 offset = read_wall_offset();

	(void)last;
	if (offset - wall_offset + CLOCK_STEP > 2 * CLOCK_STEP)
		emit_clock(offset);
}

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

static void begin_segment(void)
{
	struct utsname names;
	char boot_id[sizeof("01234567-89ab-cdef-0123-456789abcdef")];
	bool has_stacks = false;

	uname(&names);
	file_read(boot_id, sizeof(boot_id), "/proc/sys/kernel/random/boot_id");
	emit_info("version=" MOTE_VERSION "\nmachine=%s\nrelease=%s\nhostname=%s\ncpus=%u\n"
		  "page_size=%lu\nboot_id=%s\nclock=%d\nring_size=%llu\ncommand=%s",
		  names.machine, names.release, names.nodename, count_cpus(), getauxval(AT_PAGESZ),
		  boot_id, plan.clock, writer.traits.capacity, plan.command_line);
	for_each_event(event)
		has_stacks |= event->attr.sample_stack_user;
	if (IS_ENABLED(CONFIG_DWARF) && has_stacks)
		emit_info("scrubbed=%d", !keep_full_stacks);
	emit_clock(read_wall_offset());
}

const struct source system_source = {
	.begin_segment = begin_segment,
	.settle = settle,
};
