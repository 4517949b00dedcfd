// SPDX-License-Identifier: MIT
/*
 * Opening /dev/watchdog starts its timer, so only sysfs is read. On some boards the flag of a reset
 * stays set until the power is cut. Whether the watchdog then ran in this boot tells the host if
 * the next boot's flag can be a new one.
 */
#include <linux/watchdog.h>

#include "core/lib/buf.h"
#include "core/recorder/emit.h"
#include "drivers/kernel/file.h"
#include "drivers/source/last_boot.h"

#define WATCHDOGS   "/sys/class/watchdog"
#define NAME_SIZE   32
#define STATE_PAUSE NSEC_PER_SEC
#define ACTIVE_INFO "\nwatchdog=active"

static char name[NAME_SIZE]; /* of the one that has the flag */
static char info_text[sizeof("watchdog_reset=" ACTIVE_INFO) + 4 * NAME_SIZE];
static struct buf info = { info_text, sizeof(info_text) };
static bool is_active;

static int find_flag(void *unused, const char *entry)
{
	char identity[NAME_SIZE + 1];
	s64 status;

	if (strlen(entry) >= sizeof(name) ||
	    file_read_number(&status, WATCHDOGS "/%s/bootstatus", entry) ||
	    !(status & WDIOF_CARDRESET))
		return 0;
	memcpy(name, entry, strlen(entry));
	file_read(identity, sizeof(identity), WATCHDOGS "/%s/identity", entry);
	buf_printf(&info, "watchdog_reset=%s (%.*s)", name, (int)strcspn(identity, "\n"), identity);
	return 1;
}

static void follow_state(struct loop *loop)
{
	static u64 due_at;
	char state[sizeof("active")];

	if (loop->woken_at >= due_at) {
		due_at = loop->woken_at + STATE_PAUSE;
		file_read(state, sizeof(state), WATCHDOGS "/%s/state", name);
		is_active = !strcmp(state, "active");
	}
	if (is_active)
		buf_puts(&info, ACTIVE_INFO);
	else
		loop_wake_within(loop, due_at - loop->woken_at);
}

static void tick(struct loop *loop)
{
	size_t length = info.length;
	static u64 due_at;

	if (!*name && plan_wants_last_boot() && last_boot_look_is_due(loop, &due_at))
		file_each_entry(find_flag, NULL, WATCHDOGS);
	if (*name && !is_active)
		follow_state(loop);
	if (info.length == length)
		return;
	loop_deliver_note(loop, NOTE_INFO, loop->time, 0, 0,
			  (struct bytes){ (const u8 *)info.text, info.length });
	loop_flush_soon(loop);
}

const struct source watchdog_source = {
	.tick = tick,
};

static void begin_segment(struct recorder *recorder)
{
	if (info.length)
		emit_note(recorder, NOTE_INFO, 0, 0, info.text, info.length);
}

const struct describer watchdog_describer = {
	.begin_segment = begin_segment,
};
