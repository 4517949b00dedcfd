// SPDX-License-Identifier: MIT
/* The settings and the clock of a trace buffer. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/permission.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/instance.h"

#define STATS_MAX   256
#define NUMBER_MAX  24
#define CLOCK_TRIES 4
#define MASK_WORDS  32 /* of 32 CPUs each */
/* The reader is woken at this fill, in percent, which leaves it the most room to be late in. */
#define WAKE_PERCENT 10

const char *buffer_path(const struct trace_buffer *buffer, struct buf *path, const char *name)
{
	buf_puts(path, name[0] == '/' ? "" : buffer->folder);
	buf_puts(path, name + (name[0] == '/'));
	return path->text;
}

int buffer_read(const struct trace_buffer *buffer, const char *name, char *text, size_t size)
{
	BUF(path, SETTING_NAME_MAX);

	return setting_read(buffer_path(buffer, &path, name), text, size);
}

int buffer_write(const struct trace_buffer *buffer, const char *name, const char *value)
{
	BUF(path, SETTING_NAME_MAX);

	return setting_write(buffer_path(buffer, &path, name), value);
}

bool buffer_has(const struct trace_buffer *buffer, const char *name)
{
	char nothing;

	return buffer_read(buffer, name, &nothing, sizeof(nothing)) != -ENOENT;
}

bool buffer_is(const struct trace_buffer *buffer, const char *name, const char *value)
{
	char text[SETTING_VALUE_MAX];
	const char *cursor = text;

	buffer_read(buffer, name, text, sizeof(text));
	return scan_literal(&cursor, value) && !strcmp(cursor, "\n");
}

int buffer_save(struct trace_buffer *buffer, const char *name)
{
	BUF(path, SETTING_NAME_MAX);
	int length = journal_save(&buffer->journal, buffer_path(buffer, &path, name));

	if (length < 0)
		fail(-length, "cannot save the value of %s/%s: %m", tracefs_root, path.text);
	return length;
}

static const char *cure(int error)
{
	switch (error) {
	case -EBUSY:
		return "another program is reading the trace: stop it first";
	case -ENOMEM:
		return "ask for less with -m";
	case -EACCES:
	case -EPERM:
		return permission_cure("run as root");
	default:
		return "the kernel log or tracefs's error_log may say why";
	}
}

int buffer_set(struct trace_buffer *buffer, const char *name, const char *value)
{
	int result;

	if (buffer_is(buffer, name, value))
		return 0;
	result = buffer_save(buffer, name);
	if (result < 0 || (!result && !value[0]))
		return result;
	result = buffer_write(buffer, name, value);
	return result ? fail(-result, "cannot set %s to '%s': %m\n%s", name + (name[0] == '/'),
			     value, cure(result)) :
			0;
}

int buffer_set_flag(struct trace_buffer *buffer, const char *name, bool on)
{
	return buffer_set(buffer, name, on ? "1" : "0");
}

int buffer_clear_flag(struct trace_buffer *buffer, const char *name)
{
	return buffer_is(buffer, name, "1") ? buffer_set_flag(buffer, name, false) : 0;
}

int buffer_set_number(struct trace_buffer *buffer, const char *name, u64 value)
{
	BUF(text, NUMBER_MAX);

	buf_printf(&text, "%llu", value);
	return buffer_set(buffer, name, text.text);
}

/* The mask is hex in words of 32 bits, the highest first, with no CPU that cannot exist. */
int buffer_set_cpus(struct trace_buffer *buffer, const char *list)
{
	char possible[SETTING_VALUE_MAX] = "";
	const char *cpus = list ?: possible;
	u32 words[MASK_WORDS] = {}, first, last, top = 0;
	BUF(mask, MASK_WORDS * sizeof("ffffffff"));

	file_read(possible, sizeof(possible), "/sys/devices/system/cpu/possible");
	if (!*cpus)
		return 0;
	while (scan_range(&cpus, &first, &last)) {
		for (u32 cpu = first; cpu <= last && cpu / 32 < MASK_WORDS; cpu++) {
			words[cpu / 32] |= BIT(cpu % 32);
			top = max(top, cpu / 32);
		}
	}
	buf_printf(&mask, "%x", words[top]);
	while (top--)
		buf_printf(&mask, ",%08x", words[top]);
	return buffer_set(buffer, "tracing_cpumask", mask.text);
}

static int save_cpu_size(void *context, const char *cpu)
{
	BUF(name, SETTING_NAME_MAX);

	buf_printf(&name, "per_cpu/%s/buffer_size_kb", cpu);
	return buffer_is(context, name.text, "0") || buffer_save(context, name.text) >= 0 ? 0 :
											    -EIO;
}

static int set_size(struct trace_buffer *buffer, u64 size)
{
	BUF(text, NUMBER_MAX);
	int error;

	buffer->size = size;
	buf_printf(&text, "%llu", (size + KIB - 1) / KIB);
	/* It reads as X when the CPUs differ, and an instance's size goes with the instance. */
	if (!buffer->folder[0] && !buffer_is(buffer, "buffer_size_kb", "X"))
		return buffer_set(buffer, "buffer_size_kb", text.text);
	error = buffer->folder[0] ? 0 : file_each_entry(save_cpu_size, buffer, TRACEFS("per_cpu"));
	if (error)
		return error;
	error = buffer_write(buffer, "buffer_size_kb", text.text);
	return error ? fail(-error, "cannot set buffer_size_kb to '%s': %m\n%s", text.text,
			    cure(error)) :
		       0;
}

int buffer_prepare(struct trace_buffer *buffer, u64 size)
{
	int error = buffer_save(buffer, "tracing_on");

	if (error < 0)
		return error;
	error = buffer_write(buffer, "tracing_on", "0");
	if (error)
		return fail(-error, "cannot stop tracing in %s: %m\n%s", tracefs_root, cure(error));

	buffer->converted = plan.clock != CLOCK_MONOTONIC && plan.clock != CLOCK_UNREADABLE;
	/* Only an overwriting buffer marks the place of a loss. Setting the clock empties it. */
	error = buffer_set(buffer, "current_tracer", "nop")		    ?:
			buffer_set_flag(buffer, "options/overwrite", true)  ?:
			buffer_clear_flag(buffer, "options/stacktrace")	    ?:
			buffer_clear_flag(buffer, "options/userstacktrace") ?:
			buffer_set(buffer, "trace_clock", plan.clock == CLOCK_UNREADABLE ? "perf" : "mono") ?:
			set_size(buffer, size);
	if (!error && buffer_has(buffer, "buffer_percent"))
		error = buffer_set_number(buffer, "buffer_percent", WAKE_PERCENT);
	return error;
}

bool buffer_statistic(const struct trace_buffer *buffer, u32 cpu, const char *key, u64 *value)
{
	BUF(name, SETTING_NAME_MAX);
	char text[STATS_MAX];
	const char *cursor;
	u64 microseconds;

	buf_printf(&name, "per_cpu/cpu%u/stats", cpu);
	buffer_read(buffer, name.text, text, sizeof(text));
	cursor = strstr(text, key);
	if (!cursor || !scan_literal(&cursor, key) || !scan_number(&cursor, 10, value))
		return false;
	if (!strstr(key, " ts:"))
		return true;
	if (!scan_literal(&cursor, ".") || !scan_number(&cursor, 10, &microseconds))
		return false;
	*value = *value * (NSEC_PER_SEC / NSEC_PER_USEC) + microseconds;
	return true;
}

bool buffer_follow_clock(struct trace_buffer *buffer)
{
	s64 low = INT64_MIN, high = INT64_MAX;

	/* The kernel reads its clock between two readings of ours, and rounds it. */
	for (int i = 0; i < CLOCK_TRIES; i++) {
		u64 before = plan_now(), now;

		if (!buffer_statistic(buffer, 0, "\nnow ts:", &now))
			return false;
		now *= NSEC_PER_USEC;
		low = max(low, (s64)(before - now - NSEC_PER_USEC));
		now = plan_now() - now + NSEC_PER_USEC;
		high = min(high, (s64)now);
	}
	/* An offset that is still possible stays, so that durations do not jitter. */
	if (buffer->clock_offset < low || buffer->clock_offset > high)
		buffer->clock_offset = low + (high - low) / 2;
	return true;
}
