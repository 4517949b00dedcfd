/* SPDX-License-Identifier: MIT */
/*
 * Text built in the caller's storage, by the one formatter that stands in for musl's printf.
 *
 * The text is always NUL-terminated. What does not fit is cut off, and buf_full() says so.
 *
 * Conversions: d u x c s m %, with the flags - and 0, a width, a precision for s (either may be
 * a star), and the sizes l, ll and z. %s escapes control characters and bad UTF-8 as \xNN, so no
 * name from a device can drive a terminal; buf_add() and buf_puts() copy bytes as they are.
 *
 * %pL is for mote's own text, such as a cause with its cure: it is %s, but keeps the newlines. Like
 * the kernel's extensions it is spelt with %p, so that the compiler still checks the format.
 */
#pragma once

#include <stdarg.h>

#include "core/lib/types.h"

struct buf {
	char *text;
	size_t size;
	size_t length;
	bool verbatim; /* %s does not escape: for paths, and text that is no one's to read yet */
};

/* Declares an empty buf with its storage on the stack. */
#define BUF(name, bytes)            \
	char name##_storage[bytes]; \
	struct buf name = buf_init(name##_storage, sizeof(name##_storage))

struct buf buf_init(char *storage, size_t size);

static inline void buf_cut(struct buf *buf, size_t length)
{
	buf->length = length;
	buf->text[length] = '\0';
}

static inline bool buf_full(const struct buf *buf)
{
	return buf->length + 1 == buf->size;
}

void buf_add(struct buf *buf, const void *bytes, size_t size);
void buf_putc(struct buf *buf, char c);
void buf_puts(struct buf *buf, const char *text);
/* Adds spaces until the text is @length long. */
void buf_pad(struct buf *buf, size_t length);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list arguments) PRINTF(2, 0);
