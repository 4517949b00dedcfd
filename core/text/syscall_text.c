// SPDX-License-Identifier: MIT
/* The parts of a system call's line. */
#include <fcntl.h>
#include <string.h>

#include "core/text/syscall_table.h"

#define RETURNS_ADDRESS "mmap*\0mremap\0brk\0shmat\0"
/* No result below this is an address, which spares most calls the look at their names. */
#define LOWEST_ADDRESS 4096

void call_signature(struct buf *signature, const struct tracepoint *format)
{
	bool past_number = false;

	for (unsigned int i = 0; i < format->nr_fields; i++) {
		const struct tracepoint_field *field = &format->fields[i];

		/* The arguments may be followed by what they point at. */
		if (past_number && field->kind == TRACEPOINT_NUMBER)
			buf_printf(signature, "%s:%c ", field->name, field_style(field));
		past_number |= !tracepoint_field_is_common(field);
	}
}

void text_call_name(struct buf *line, const struct open_call *open)
{
	if (open->call->name)
		buf_puts(line, open->call->name);
	else
		buf_printf(line, "syscall_%d", open->number);
}

static void text_named_number(struct buf *line, const char *name, const char *colon, u64 value)
{
	const char *folder = (s32)value == AT_FDCWD ? strstr(name, "dfd") : NULL;

	if (folder && folder < colon)
		buf_puts(line, "AT_FDCWD");
	else
		text_number(line, colon[1], value);
}

void text_call_arguments(struct buf *line, const struct calls *calls, const struct open_call *open,
			 const char *signature, bool only_copies)
{
	const bool has_meanings = IS_ENABLED(CONFIG_TRACE_ARGUMENTS);
	size_t start = line->length;

	for (unsigned int i = 0; i < CALL_ARGUMENTS; i++) {
		const char *name = signature, *colon = name ? strchr(name, ':') : NULL;
		const struct argument_copy *copy;

		if (name && (!colon || !colon[1] || !colon[2]))
			return;
		signature = name ? colon + strlen(":x ") : NULL;
		copy = has_meanings ? argument_copy(calls, open, i, name) : NULL;
		if (only_copies && !copy)
			continue;
		buf_puts(line, line->length > start ? ", " : "");
		if (name)
			buf_printf(line, "%.*s: ", (int)(colon - name), name);
		if (has_meanings && text_argument_meaning(line, calls, open, i, copy))
			continue;
		if (name)
			text_named_number(line, name, colon, open->arguments[i]);
		else
			text_number(line, STYLE_HEX, open->arguments[i]);
	}
}

void text_call_result(struct buf *line, const struct calls *calls, const struct open_call *open,
		      s64 result)
{
	const char *name = call_failed(result) ? errno_name(calls->kernel, -result) : NULL;

	if (name)
		buf_printf(line, "-1 E%s", name);
	else if (call_failed(result))
		buf_printf(line, "-1 errno %d", (int)-result);
	else if ((u64)result >= LOWEST_ADDRESS && call_is(open->call, RETURNS_ADDRESS))
		text_number(line, STYLE_HEX, open->is_32_bit ? (u32)result : (u64)result);
	else
		text_number(line, STYLE_SIGNED, result);
}

void text_milliseconds(struct buf *line, int width, s64 nanoseconds)
{
	u64 microseconds = (nanoseconds < 0 ? -(u64)nanoseconds : (u64)nanoseconds) / NSEC_PER_USEC;
	BUF(number, sizeof("-18446744073709.551"));

	buf_printf(&number, "%s%llu.%03u", nanoseconds < 0 ? "-" : "", microseconds / 1000,
		   (u32)(microseconds % 1000));
	buf_printf(line, "%*s", width, number.text);
}
