// SPDX-License-Identifier: MIT
#include "os/stderr.h"

#include <string.h>
#include <unistd.h>

#include "core/lib/buf.h"

struct messages messages = { .program = "mote", .fd = STDERR_FILENO };

int write_all(int fd, const void *bytes, size_t size)
{
	const char *next = bytes;

	while (size) {
		ssize_t written = write(fd, next, size);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return -errno;
		next += written;
		size -= written;
	}
	return 0;
}

/* One write, so that a message stays whole beside the command's output, and in the kernel log. */
static void PRINTF(1, 0) write_message(const char *format, va_list arguments)
{
	size_t indent = strlen(messages.program) + 2;
	int error = errno;
	BUF(text, MESSAGE_MAX);
	BUF(message, MESSAGE_MAX);

	buf_vprintf(&text, format, arguments);
	buf_printf(&message, "%s: ", messages.program);
	if (IS_ENABLED(CONFIG_DAEMON) && messages.where)
		buf_printf(&message, "%s: ", messages.where);
	for (const char *c = text.text; *c; c++) {
		buf_putc(&message, *c);
		if (*c == '\n')
			buf_pad(&message, message.length + indent);
	}
	message.text[message.length] = '\n';
	write_all(messages.fd, message.text, message.length + 1);
	errno = error;
}

int fail(int error, const char *format, ...)
{
	va_list arguments;

	errno = error;
	va_start(arguments, format);
	write_message(format, arguments);
	va_end(arguments);
	return -error;
}

int misuse(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_message(format, arguments);
	va_end(arguments);
	return -EMISUSE;
}

int not_built(const char *feature, const char *symbol)
{
	return fail(ENOSYS, "this build has no %s\nrebuild it with CONFIG_%s=y", feature, symbol);
}

void say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_message(format, arguments);
	va_end(arguments);
}

void verbose(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (messages.verbose)
		write_message(format, arguments);
	va_end(arguments);
}

void print(const char *format, ...)
{
	va_list arguments;
	BUF(text, MESSAGE_MAX);

	va_start(arguments, format);
	buf_vprintf(&text, format, arguments);
	va_end(arguments);
	write_all(STDOUT_FILENO, text.text, text.length);
}
