// SPDX-License-Identifier: MIT
#include "host/session/boot_ends.h"

#include "host/symbols/intern.h"

/* The log's clock is not slewed, and starts a little apart from the monotonic one. */
#define TIME_SLACK    (5 * NSEC_PER_SEC)
#define DRIFT_DIVISOR 100
#define DATE_SLACK    (2 * NSEC_PER_SEC)

static struct boot *boot_back(const struct boot_ends *ends, unsigned int back)
{
	GArray *boots = ends->boots;

	return back < boots->len ? &g_array_index(boots, struct boot, boots->len - 1 - back) : NULL;
}

/* If that boot did not read pstore, the dump may have lain there for long: ask its date. */
static bool came_after_start_of(const struct kernel_dump *dump, const struct boot *boot)
{
	return boot && (boot->has_read_pstore ||
			(boot->last_date && dump->date + DATE_SLACK >= boot->last_date));
}

/* A boot that died before its recorder started has shorter times. A console may long be silent. */
static bool can_be_end_of(const struct kernel_dump *dump, const struct boot *boot)
{
	u64 last = boot->last_time;

	return !dump->time || dump->verdict == DUMP_NO_VERDICT || !boot->times_are_uptime ||
	       dump->time >= last - min(last, TIME_SLACK + last / DRIFT_DIVISOR);
}

/* The console holds a panic too, but less of it than the dump does. */
static bool is_better(const struct kernel_dump *dump, const struct kernel_dump *other)
{
	if (!other->lines || dump->verdict != other->verdict)
		return dump->verdict >= other->verdict;
	return dump->lines->len > other->lines->len;
}

/* The console has it too, and so has the dump of the restart that follows it. */
static bool is_same_panic(const struct kernel_dump *a, const struct kernel_dump *b)
{
	return !g_strcmp0(a->reason, b->reason) &&
	       max(a->time, b->time) - min(a->time, b->time) <= TIME_SLACK;
}

static void add_stray(struct boot_ends *ends, struct stray_panic stray)
{
	GArray *strays = ends->strays;

	for (u32 i = strays->len; i--;) {
		const struct stray_panic *other = &g_array_index(strays, struct stray_panic, i);

		if (other->found_by != stray.found_by)
			break;
		if (is_same_panic(&other->dump, &stray.dump))
			return;
	}
	g_array_ref(stray.dump.lines);
	g_array_append_val(strays, stray);
}

static void take_dump(struct boot_ends *ends, const struct kernel_dump *dump, unsigned int index)
{
	struct boot *before = boot_back(ends, 1);
	bool is_new = came_after_start_of(dump, before);

	if (!g_hash_table_add(ends->known, (void *)dump->fingerprint))
		return;
	keep_account((s64)(dump->lines->len * sizeof(struct dump_line)));
	ends->nr_lines += dump->lines->len;
	if (!is_new || !can_be_end_of(dump, before)) {
		if (dump->verdict == DUMP_PANIC)
			add_stray(ends,
				  (struct stray_panic){ *dump, index, ends->boots->len, is_new });
	} else if (is_better(dump, &before->dump)) {
		g_clear_pointer(&before->dump.lines, g_array_unref);
		before->dump = *dump;
		g_array_ref(dump->lines);
	}
}

/*
 * Many boards restart by their watchdog, after a clean stop and after a panic. A flag that the boot
 * before had too is new only if that boot ran the watchdog, on a board that clears the flag.
 */
static void judge_flag(struct boot_ends *ends, const struct boot *boot, struct boot *before)
{
	bool has_other_end = before->is_stopped || boot_panicked(before);

	before->reset_by = before->dump.verdict == DUMP_WATCHDOG ? "softdog" : NULL;
	if (!boot->flag_of)
		return;
	ends->flag_is_sticky |= before->flag_of && has_other_end;
	if (!has_other_end && (!before->flag_of || (before->watchdog_ran && !ends->flag_is_sticky)))
		before->reset_by = before->reset_by ?: boot->flag_of;
}

static bool times_are_uptime(const struct session *session)
{
	const char *clock = session_info(session, "clock");

	return !clock || g_str_equal(clock, G_STRINGIFY(CLOCK_MONOTONIC));
}

void boot_ends_add(struct boot_ends *ends, const struct session *session, bool starts_boot)
{
	g_autoptr(GArray) dumps = kernel_dumps_of(session->files);
	struct boot *boot;

	if (starts_boot)
		g_array_append_val(ends->boots, ((struct boot){ .first = session->recording }));
	boot = boot_back(ends, 0);
	boot->last = session->recording;
	boot->last_time = session->extent.last;
	boot->last_date = session_wall_time(session, session->extent.last);
	boot->times_are_uptime = times_are_uptime(session);
	boot->is_stopped = session->totals.complete;
	boot->has_read_pstore |= session_info(session, "pstore") != NULL;
	boot->flag_of = boot->flag_of ?: session_info(session, "watchdog_reset");
	boot->watchdog_ran |= session_info(session, "watchdog") != NULL;
	for (u32 i = 0; i < dumps->len; i++)
		take_dump(ends, &g_array_index(dumps, struct kernel_dump, i), session->recording);
	if (boot_back(ends, 1))
		judge_flag(ends, boot, boot_back(ends, 1));
}

static void clear_boot(void *boot)
{
	g_clear_pointer(&((struct boot *)boot)->dump.lines, g_array_unref);
}

static void clear_stray(void *stray)
{
	g_array_unref(((struct stray_panic *)stray)->dump.lines);
}

void boot_ends_init(struct boot_ends *ends)
{
	*ends = (struct boot_ends){
		.boots = g_array_new(false, false, sizeof(struct boot)),
		.strays = g_array_new(false, false, sizeof(struct stray_panic)),
		.known = g_hash_table_new(NULL, NULL),
	};
	g_array_set_clear_func(ends->boots, clear_boot);
	g_array_set_clear_func(ends->strays, clear_stray);
}

void boot_ends_clear(struct boot_ends *ends)
{
	keep_account(-(s64)(ends->nr_lines * sizeof(struct dump_line)));
	g_array_unref(ends->boots);
	g_array_unref(ends->strays);
	g_hash_table_unref(ends->known);
}

static int boot_holds(const void *key, const void *element)
{
	unsigned int index = *(const unsigned int *)key;
	const struct boot *boot = element;

	return (index > boot->last) - (index < boot->first);
}

const struct boot *boot_of_recording(const struct boot_ends *ends, unsigned int index)
{
	return bsearch(&index, ends->boots->data, ends->boots->len, sizeof(struct boot),
		       boot_holds);
}

const char *boot_bad_end(const struct boot *boot)
{
	if (boot_panicked(boot))
		return "panic";
	return boot->reset_by ? "watchdog" : NULL;
}

const char *boot_reason(const struct boot *boot)
{
	return boot_panicked(boot) ? boot->dump.reason : boot->reset_by;
}
