// SPDX-License-Identifier: MIT
/* The parts of a system call's line. */
#include <fcntl.h>
#include <string.h>

#include "core/text/calls.h"

#define RETURNS_ADDRESS "mmap*\0mremap\0brk\0shmat\0"
/* No result below this is an address, which spares most calls the look at their names. */
#define LOWEST_ADDRESS 4096

void call_signature(struct buf *signature, const struct tracepoint *format)
{
	bool past_number = false;

	for (unsigned int i = 0; i < format->nr_fields; i++) {
		const struct tracepoint_field *field = &format->fields[i];

		if (past_number)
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

static void text_named_argument(struct buf *line, const char *name, const char *colon, u64 value)
{
	static const char folder[] = "dfd";
	size_t length = colon - name;

	buf_printf(line, "%.*s: ", (int)length, name);
	if ((s32)value == AT_FDCWD && memmem(name, length, folder, strlen(folder)))
		buf_puts(line, "AT_FDCWD");
	else
		text_number(line, colon[1], value);
}

void text_call_arguments(struct buf *line, const struct open_call *open, const char *signature)
{
	for (unsigned int i = 0; i < CALL_ARGUMENTS; i++) {
		const char *colon = signature ? strchr(signature, ':') : NULL;

		if (signature && (!colon || !colon[1] || !colon[2]))
			return;
		buf_puts(line, i ? ", " : "");
		if (signature) {
			text_named_argument(line, signature, colon, open->arguments[i]);
			signature = colon + strlen(":x ");
		} else {
			text_number(line, STYLE_HEX, open->arguments[i]);
		}
	}
}

void text_call_result(struct buf *line, const struct open_call *open, s64 result)
{
	const char *name = call_failed(result) ? errno_name(-result) : NULL;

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
