// SPDX-License-Identifier: MIT
#include "drivers/kernel/proc/proc.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "core/lib/buf.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"

/* Between the parent's pid and the number of threads. */
#define FIELDS_BEFORE_THREADS 15

/* A name may hold anything, parentheses too, and nothing after it holds one. */
bool proc_parse_stat(const char *text, struct proc_stat *stat)
{
	const char *open = strchr(text, '('), *close = open;
	u64 ppid, threads = 1;

	for (const char *at = open; at && *at; at++)
		if (*at == ')')
			close = at;
	if (close == open)
		return false;
	*stat = (struct proc_stat){ 0 };
	memcpy(stat->comm, open + 1, min(close - open - 1, COMM_SIZE - 1));
	close++;
	if (scan_word(&close) != 1)
		return false;
	stat->is_zombie = close[-1] == 'Z';
	if (!scan_number(&close, 10, &ppid))
		return false;
	for (int i = 0; i < FIELDS_BEFORE_THREADS; i++)
		scan_word(&close);
	scan_number(&close, 10, &threads);
	stat->ppid = ppid;
	stat->nr_threads = threads;
	return true;
}

/* name size users dependents state address */
bool proc_parse_module(const char *line, struct proc_module *module)
{
	module->length = scan_word(&line);
	module->name = line - module->length;
	return scan_number(&line, 10, &module->size) && scan_word(&line) && scan_word(&line) &&
	       scan_word(&line) && scan_number(&line, 0, &module->start);
}

/* start-end rwxp offset major:minor inode path */
const char *proc_parse_map(const char *line, struct mmap2_body *body)
{
	u64 end, major, minor;
	const char *mode;

	*body = (struct mmap2_body){ 0 };
	if (!scan_number(&line, 16, &body->start) || !scan_literal(&line, "-") ||
	    !scan_number(&line, 16, &end) || scan_word(&line) != 4)
		return NULL;
	mode = line - 4;
	if (!scan_number(&line, 16, &body->offset) || !scan_number(&line, 16, &major) ||
	    !scan_literal(&line, ":") || !scan_number(&line, 16, &minor) ||
	    !scan_number(&line, 10, &body->file.inode))
		return NULL;
	body->length = end - body->start;
	body->file.major = major;
	body->file.minor = minor;
	body->prot = (mode[0] == 'r' ? PROT_READ : 0) | (mode[1] == 'w' ? PROT_WRITE : 0) |
		     (mode[2] == 'x' ? PROT_EXEC : 0);
	body->flags = mode[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	scan_blanks(&line);
	return *line ? line : "//anon";
}

bool proc_read_stat(u32 pid, u32 tid, struct proc_stat *stat)
{
	char text[320];

	file_read(text, sizeof(text), "/proc/%u/task/%u/stat", pid, tid);
	return proc_parse_stat(text, stat);
}

static int find_tgid(void *unused, const char *line)
{
	u64 tgid;

	(void)unused;
	return scan_literal(&line, "Tgid:") && scan_number(&line, 10, &tgid) ? (int)tgid : 0;
}

u32 proc_pid_of(u32 tid)
{
	int pid = file_each_line(find_tgid, NULL, "/proc/%u/status", tid);

	return max(pid, 0);
}

/* A kernel without namespaces has no such file. */
bool proc_shares_network(u32 pid)
{
	struct stat own, other;
	BUF(path, 32);

	buf_printf(&path, "/proc/%u/ns/net", pid);
	return stat("/proc/self/ns/net", &own) ||
	       (!stat(path.text, &other) && other.st_ino == own.st_ino);
}
