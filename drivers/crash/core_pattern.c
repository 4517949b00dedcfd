// SPDX-License-Identifier: MIT
#include "drivers/crash/core_pattern.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/proc/proc.h"

#define PATTERN	   "/proc/sys/kernel/core_pattern"
#define PIPE_LIMIT "/proc/sys/kernel/core_pipe_limit"
#define USES_PID   "/proc/sys/kernel/core_uses_pid"

/* The kernel's 127 bytes, with a newline and a NUL. */
#define PATTERN_SIZE 129
#define OWN_WORDS    " core %I "
#define FILE_WORDS   "%d %c %p "
/* As good as no limit, and a number that nobody else would choose. */
#define OWN_LIMIT "1000000007\n"

/* The kernel starts a handler with the root of its own threads. */
#define KTHREADD      2
#define KTHREADD_ROOT "/proc/2/root"

/* Returns the part of @pattern that is not mote's, with its newline. */
static const char *read_pattern(char *pattern)
{
	const char *old = pattern;

	file_read(pattern, PATTERN_SIZE, PATTERN);
	if (*old != '|' || !scan_word(&old) || !scan_literal(&old, OWN_WORDS))
		return pattern;
	scan_literal(&old, FILE_WORDS);
	return old;
}

/* The path is read once, as an upgrade may replace the file. */
static int add_own_path(struct buf *pattern)
{
	static char rooted[PATH_LIMIT];
	char *path = mempcpy(rooted, KTHREADD_ROOT, strlen(KTHREADD_ROOT));
	struct proc_stat kthreadd;

	if (!proc_read_stat(KTHREADD, KTHREADD, &kthreadd) || kthreadd.ppid ||
	    strcmp(kthreadd.comm, "kthreadd") != 0 || !proc_shares_network(KTHREADD))
		return -EPERM;
	if (!*path && readlink("/proc/self/exe", path, PATTERN_SIZE) < 0)
		return -ENOENT;
	if (path[strcspn(path, "% \t\n")])
		return -ENAMETOOLONG;
	buf_puts(pattern, path);
	return access(rooted, X_OK) ? -errno : 0;
}

static int compose(struct buf *pattern, const char *old)
{
	int error;

	/* This file comes with CONFIG_ELF_CORE. */
	if (!*old || access("/proc/self/coredump_filter", F_OK))
		return -ENOSYS;
	if (getenv("MOTE_NO_SYSCTL"))
		return -ECANCELED;
	if (access(PATTERN, W_OK))
		return -EPERM;
	/* A socket, since Linux 6.16. Its server asks the kernel who is at the other end. */
	if (*old == '@')
		return -EPROTO;
	buf_putc(pattern, '|');
	error = add_own_path(pattern);
	buf_puts(pattern, *old == '|' ? OWN_WORDS : OWN_WORDS FILE_WORDS);
	buf_puts(pattern, old);
	return error ?: buf_full(pattern) ? -ENAMETOOLONG : 0;
}

int core_pattern_check(void)
{
	char now[PATTERN_SIZE];
	BUF(wanted, PATTERN_SIZE + 1);

	return compose(&wanted, read_pattern(now));
}

static void replace_limit(const char *old, const char *new)
{
	char now[sizeof(OWN_LIMIT)];

	file_read(now, sizeof(now), PIPE_LIMIT);
	if (!strcmp(now, old))
		file_write(new, PIPE_LIMIT);
}

int core_pattern_claim(void)
{
	char now[PATTERN_SIZE];
	const char *old = read_pattern(now);
	BUF(wanted, PATTERN_SIZE + 1);
	int error = compose(&wanted, old);

	if (!error && strcmp(now, wanted.text) != 0) {
		if (*old == '|')
			replace_limit(OWN_LIMIT, "0\n");
		else
			replace_limit("0\n", OWN_LIMIT);
		error = file_write(wanted.text, PATTERN);
	}
	if (error && error != -ECANCELED && error != -EPERM)
		core_pattern_release();
	return error;
}

/* The second pass does what has failed in the first. */
void core_pattern_release(void)
{
	for (int pass = 0; pass < 2 && !getenv("MOTE_NO_SYSCTL"); pass++) {
		char now[PATTERN_SIZE];
		const char *old = read_pattern(now);

		if (old != now)
			file_write(old, PATTERN);
		replace_limit(OWN_LIMIT, "0\n");
	}
}

const char *core_pattern_cure(int error)
{
	switch (-error) {
	case ENOSYS:
		return "CONFIG_COREDUMP and CONFIG_ELF_CORE";
	case ECANCELED:
		return "MOTE_NO_SYSCTL to be unset";
	case EPROTO:
		return "a kernel.core_pattern that is a file or a pipe";
	case ENAMETOOLONG:
		return "a shorter kernel.core_pattern, or mote at a short path without blanks";
	case ENOENT:
		return "mote at the same path in the system's root";
	default:
		return "root, outside any container";
	}
}

bool core_pattern_adds_pid(void)
{
	char now[PATTERN_SIZE];
	s64 uses_pid = 0;

	for (const char *at = read_pattern(now); *at; at++)
		if (*at == '%' && at[1] && *++at == 'p')
			return false;
	file_read_number(&uses_pid, USES_PID);
	return uses_pid;
}
