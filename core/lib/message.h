/* SPDX-License-Identifier: MIT */
/*
 * Messages to the user, and plain output. An error says what failed and why, then after a
 * newline what to do next. Whoever knows the cause reports it, once; callers only pass the
 * negative errno up. A message is cut at MESSAGE_MAX bytes. Any thread may call these.
 * Formats are those of buf.h: text with a newline of its own goes through %pL, and names through
 * %s. They write to the process's descriptors, so their code is in os/.
 */
#pragma once

#include "core/lib/types.h"

#define MESSAGE_MAX 1024

/* The error of a wrong command line, which exits with 2. It is above every real errno. */
#define EMISUSE 4096

/* Returns -@error, which is also what %m prints. */
int fail(int error, const char *format, ...) PRINTF(2, 3) __attribute__((cold));
/* Returns -EMISUSE. */
int misuse(const char *format, ...) PRINTF(1, 2) __attribute__((cold));
/* Refuses @feature, which needs the Kconfig @symbol (given without CONFIG_); returns -ENOSYS. */
int not_built(const char *feature, const char *symbol);
void say(const char *format, ...) PRINTF(1, 2);

/* Says it only with -v. */
void verbose(const char *format, ...) PRINTF(1, 2);

/* Unbuffered standard output, at most MESSAGE_MAX bytes a call. */
void print(const char *format, ...) PRINTF(1, 2);

/* Writes it all, through EINTR and short writes. Returns 0 or a negative errno, silently. */
int write_all(int fd, const void *bytes, size_t size);
