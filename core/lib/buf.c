// SPDX-License-Identifier: MIT
#include "core/lib/buf.h"

#include <limits.h>
#include <string.h>

struct conversion {
	bool left;
	char fill;
	int width;
	int precision;
	int longs;
};

/* A call takes half the code of its stores, and there are many. */
NOINLINE struct buf buf_init(char *storage, size_t size)
{
	storage[0] = '\0';
	return (struct buf){ .text = storage, .size = size };
}

void buf_add(struct buf *buf, const void *bytes, size_t size)
{
	size = min(size, buf->size - 1 - buf->length);
	memcpy(buf->text + buf->length, bytes, size);
	buf_cut(buf, buf->length + size);
}

void buf_putc(struct buf *buf, char c)
{
	if (buf_full(buf))
		return;
	buf->text[buf->length] = c;
	buf_cut(buf, buf->length + 1);
}

void buf_puts(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_pad(struct buf *buf, size_t length)
{
	while (buf->length < length && !buf_full(buf))
		buf_putc(buf, ' ');
}

static const char digits[] = "0123456789abcdef";

/* The length of the UTF-8 character at @text, or 0 if it is malformed or a control. */
static size_t printable_length(const u8 *text, size_t size)
{
	u8 lead = text[0], low = 0x80, high = 0xbf;
	size_t length = 2 + (lead >= 0xe0) + (lead >= 0xf0);

	if (lead < 0x80)
		return lead >= ' ' && lead != 0x7f;
	if (lead < 0xc2 || lead > 0xf4 || length > size)
		return 0;
	/* These rule out C1 controls, overlong forms, surrogates and what is past U+10FFFF. */
	if (lead == 0xc2 || lead == 0xe0)
		low = 0xa0;
	else if (lead == 0xf0)
		low = 0x90;
	else if (lead == 0xed)
		high = 0x9f;
	else if (lead == 0xf4)
		high = 0x8f;
	for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
		if (text[i] < low || text[i] > high)
			return 0;
	return length;
}

static void put_text(struct buf *buf, const char *text, size_t size, bool keep_lines)
{
	const u8 *at = (const u8 *)text, *end = at + size;

	while (at < end) {
		size_t length = buf->verbatim ? size : printable_length(at, end - at);

		if (!length && keep_lines && *at == '\n')
			length = 1;
		if (length) {
			buf_add(buf, at, length);
			at += length;
			continue;
		}
		buf_puts(buf, "\\x");
		buf_putc(buf, digits[*at >> 4]);
		buf_putc(buf, digits[*at++ & 0xf]);
	}
}

static void put_number(struct buf *buf, u64 value, unsigned int base)
{
	char text[20], *first = text + sizeof(text);

	do {
		*--first = digits[value % base];
		value /= base;
	} while (value);
	buf_add(buf, first, text + sizeof(text) - first);
}

/* Widens what was added since @start. Zeros go after a sign. */
static void justify(struct buf *buf, size_t start, const struct conversion *conversion)
{
	size_t end = buf->length;

	buf_pad(buf, start + conversion->width);
	if (conversion->left)
		return;
	if (conversion->fill == '0' && buf->text[start] == '-')
		start++;
	for (size_t at = buf->length; at > start; at--)
		buf->text[at - 1] = end > start ? buf->text[--end] : conversion->fill;
}

static int take_count(const char **format, va_list *arguments)
{
	int count = 0;

	if (**format == '*') {
		++*format;
		return va_arg(*arguments, int);
	}
	while (**format >= '0' && **format <= '9')
		count = count * 10 + *(*format)++ - '0';
	return count;
}

static const char *take_conversion(const char *format, va_list *arguments, struct conversion *out)
{
	*out = (struct conversion){ .fill = ' ', .precision = INT_MAX };
	for (; *format == '-' || *format == '0'; format++) {
		if (*format == '-')
			out->left = true;
		else
			out->fill = '0';
	}
	out->width = take_count(&format, arguments);
	out->width = max(out->width, 0);
	if (*format == '.') {
		format++;
		out->precision = take_count(&format, arguments);
	}
	for (; *format == 'l' || *format == 'z'; format++)
		out->longs++;
	return format;
}

static void convert(struct buf *buf, char kind, const struct conversion *conversion,
		    va_list *arguments)
{
	bool is_wide = conversion->longs + (sizeof(long) == sizeof(u64)) >= 2;
	const char *text;
	u64 value;

	switch (kind) {
	case 's':
	case 'p':
	case 'm':
		text = kind == 'm' ? strerror(errno) : va_arg(*arguments, const char *);
		if (text)
			put_text(buf, text, strnlen(text, conversion->precision), kind == 'p');
		break;
	case 'c':
		buf_putc(buf, (char)va_arg(*arguments, int));
		break;
	case 'd':
		value = is_wide ? va_arg(*arguments, s64) : va_arg(*arguments, int);
		if ((s64)value < 0) {
			buf_putc(buf, '-');
			value = -value;
		}
		put_number(buf, value, 10);
		break;
	case 'u':
	case 'x':
		value = is_wide ? va_arg(*arguments, u64) : va_arg(*arguments, unsigned int);
		put_number(buf, value, kind == 'x' ? 16 : 10);
		break;
	default:
		buf_putc(buf, kind);
	}
}

void buf_vprintf(struct buf *buf, const char *format, va_list arguments)
{
	va_list rest;

	va_copy(rest, arguments);
	for (; *format; format++) {
		struct conversion conversion;
		size_t start = buf->length;

		if (*format != '%') {
			buf_putc(buf, *format);
			continue;
		}
		format = take_conversion(format + 1, &rest, &conversion);
		convert(buf, *format, &conversion, &rest);
		justify(buf, start, &conversion);
		format += format[0] == 'p' && format[1] == 'L';
	}
	va_end(rest);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buf_vprintf(buf, format, arguments);
	va_end(arguments);
}
