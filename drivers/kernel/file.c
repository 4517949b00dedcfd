// SPDX-License-Identifier: MIT
#include "drivers/kernel/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"

static int PRINTF(2, 0) open_path(int flags, const char *format, va_list arguments)
{
	BUF(path, PATH_LIMIT);
	int fd;

	path.verbatim = true;
	buf_vprintf(&path, format, arguments);
	if (buf_full(&path))
		return -ENAMETOOLONG;
	do
		fd = open(path.text, flags | O_CLOEXEC | O_NOCTTY, 0600);
	while (fd < 0 && errno == EINTR);
	return fd < 0 ? -errno : fd;
}

/* Declares @fd, open on the enclosing function's printf-style @path, or returns the error. */
#define OPEN_OR_RETURN(fd, flags, path)             \
	va_list arguments;                          \
	va_start(arguments, path);                  \
	int fd = open_path(flags, path, arguments); \
	va_end(arguments);                          \
	if (fd < 0)                                 \
	return fd

static int close_with(int fd, int result)
{
	close(fd);
	return result;
}

static int read_some(int fd, char *bytes, size_t size)
{
	ssize_t got;

	do
		got = read(fd, bytes, size);
	while (got < 0 && errno == EINTR);
	return got < 0 ? -errno : (int)got;
}

static int read_text(int fd, char *text, size_t size)
{
	size_t length = 0;
	int got = 0;

	while (length < size - 1 && (got = read_some(fd, text + length, size - 1 - length)) > 0)
		length += got;
	text[length] = '\0';
	return close_with(fd, got < 0 ? got : (int)length);
}

int file_open(int flags, const char *path, ...)
{
	OPEN_OR_RETURN(fd, flags, path);
	return fd;
}

int file_read(void *text, size_t size, const char *path, ...)
{
	*(char *)text = '\0';
	OPEN_OR_RETURN(fd, O_RDONLY, path);
	return read_text(fd, text, size);
}

int file_read_number(s64 *value, const char *path, ...)
{
	OPEN_OR_RETURN(fd, O_RDONLY, path);
	char text[32];
	const char *cursor = text;
	int length = read_text(fd, text, sizeof(text));
	bool negative = scan_literal(&cursor, "-");
	u64 number;

	if (length < 0)
		return length;
	if (!scan_number(&cursor, 0, &number))
		return -EINVAL;
	*value = (s64)(negative ? -number : number);
	return 0;
}

int file_write(const char *text, const char *path, ...)
{
	OPEN_OR_RETURN(fd, O_WRONLY | O_TRUNC, path);
	return close_with(fd, write_all(fd, text, strlen(text)));
}

int file_each_line(visit_fn *visit, void *context, const char *path, ...)
{
	OPEN_OR_RETURN(fd, O_RDONLY, path);
	char text[LINE_LIMIT + 1];
	bool too_long = false;
	size_t held = 0;
	int got;

	while ((got = read_some(fd, text + held, LINE_LIMIT - held)) > 0) {
		char *line = text, *end = text + held + got, *newline;

		for (; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
			int result;

			*newline = '\0';
			result = too_long ? 0 : visit(context, line);
			if (result)
				return close_with(fd, result);
			too_long = false;
		}
		too_long |= end - line == LINE_LIMIT;
		held = too_long ? 0 : end - line;
		memmove(text, line, held);
	}
	text[held] = '\0';
	return close_with(fd, got == 0 && held ? visit(context, text) : got);
}

int file_each_entry(visit_fn *visit, void *context, const char *path, ...)
{
	OPEN_OR_RETURN(fd, O_RDONLY | O_DIRECTORY, path);
	u64 entries[KIB / sizeof(u64)];
	long got;

	while ((got = syscall(SYS_getdents64, fd, entries, sizeof(entries))) > 0) {
		for (long at = 0; at < got;) {
			const struct dirent *entry = (const void *)((const char *)entries + at);
			const char *name = (const char *)entry + offsetof(struct dirent, d_name);
			bool is_dots = !strcmp(name, ".") || !strcmp(name, "..");
			int result = is_dots ? 0 : visit(context, name);

			if (result)
				return close_with(fd, result);
			at += entry->d_reclen;
		}
	}
	return close_with(fd, got < 0 ? -errno : 0);
}
