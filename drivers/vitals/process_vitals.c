// SPDX-License-Identifier: MIT
/*
 * The processes. Most sleep from one reading to the next, and a process that has not run cannot
 * have opened a file or done I/O. Its CPU clock says so to the nanosecond, in one system call,
 * where the ticks in /proc would miss a process that leaks a descriptor in 100 us.
 */
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "drivers/vitals/vitals_parts.h"

#define PF_WQ_WORKER 0x00000020
#define PF_KTHREAD   0x00200000

/* The fields of /proc/PID/stat, from the one after the state. */
enum {
	STAT_PARENT,
	STAT_FLAGS = 5,
	STAT_UTIME = 10,
	STAT_STIME,
	STAT_CUTIME,
	STAT_CSTIME,
	STAT_THREADS = 16,
	STAT_START = 18,
	STAT_RSS = 20,
	STAT_FIELDS,
};

struct process_reading {
	struct reading *reading;
	struct census *census;
	bool is_live; /* /proc is that of our kernel and pid namespace */
	u64 uptime, since, memory;
};

/* In nanoseconds, of all its threads. This is the clock that clock_getcpuclockid() gives. */
static u64 runtime_of(const struct process_reading *all, u32 pid)
{
	struct timespec time;

	if (!all->is_live || clock_gettime((clockid_t)(~pid << 3 | 2), &time))
		return 0;
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static bool is_own_proc(const char *root)
{
	BUF(path, PATH_LIMIT);
	char link[16] = "";
	u64 pid;

	buf_puts(&path, root);
	buf_puts(&path, "/proc/self");
	return readlink(path.text, link, sizeof(link) - 1) > 0 && parse_number(link, &pid) &&
	       pid == (u64)getpid();
}

static enum process_state state_of(char letter, u64 nr_threads)
{
	/* A leader that has left its threads to go on is a zombie too. */
	if (letter == 'Z' || letter == 'X')
		return nr_threads > 1 ? STATE_SLEEPING : STATE_ZOMBIE;
	if (letter == 'T' || letter == 't')
		return STATE_STOPPED;
	return letter == 'R' ? STATE_RUNNING : letter == 'D' ? STATE_BLOCKED : STATE_SLEEPING;
}

/* Fills in @row and brings @entry up to date. False if the process is gone. */
static bool read_stat(const struct process_reading *all, struct census_entry *entry,
		      struct vitals_row *row)
{
	char text[640], state;
	const char *name, *at;
	u64 n[STAT_FIELDS], cpu;

	file_read(text, sizeof(text), "%s/proc/%u/stat", all->reading->root, entry->pid);
	/* A name may hold anything, parentheses too, and nothing after it holds one. */
	name = strchr(text, '(');
	at = strrchr(text, ')');
	if (!name || !at || at < ++name)
		return false;
	vitals_row_init(row, VITALS_PROCESS, entry->pid, name, at++ - name);
	if (scan_word(&at) != 1)
		return false;
	state = at[-1];
	for (u32 i = 0; i < STAT_FIELDS; i++) {
		scan_blanks(&at);
		scan_literal(&at, "-");
		if (!scan_number(&at, 10, &n[i]))
			return false;
	}
	/* After kworker/0:1 comes whatever it last worked on. */
	for (char *c = row->name; n[STAT_FLAGS] & PF_WQ_WORKER && *c; c++)
		if (c > row->name && c[-1] >= '0' && c[-1] <= '9' && (*c == '-' || *c == '+'))
			memset(c, 0, strlen(c));

	row->start = n[STAT_START] * MS_PER_TICK;
	cpu = (n[STAT_UTIME] + n[STAT_STIME]) * MS_PER_TICK;
	vitals_set(row, PROCESS_CPU, (s64)cpu);
	vitals_set(row, PROCESS_CHILDREN, (s64)((n[STAT_CUTIME] + n[STAT_CSTIME]) * MS_PER_TICK));
	vitals_set(row, PROCESS_THREADS, (s64)n[STAT_THREADS]);
	vitals_set(row, PROCESS_STATE, state_of(state, n[STAT_THREADS]));
	vitals_set(row, PROCESS_PARENT, (s64)n[STAT_PARENT]);
	if (!(n[STAT_FLAGS] & PF_KTHREAD))
		vitals_set(row, PROCESS_RSS, (s64)(n[STAT_RSS] * all->reading->page_size));

	if (entry->known && entry->start != row->start)
		*entry = (struct census_entry){ .pid = entry->pid };
	entry->known = true;
	entry->start = row->start;
	entry->parent = n[STAT_PARENT];
	entry->is_kernel = n[STAT_FLAGS] & PF_KTHREAD;
	entry->stat_rss = n[STAT_RSS];
	return true;
}

static int count_entry(void *count, const char *name)
{
	++*(s64 *)count;
	return 0;
}

static void read_descriptors(const struct process_reading *all, struct vitals_row *row)
{
	BUF(path, PATH_LIMIT);
	struct stat status;
	s64 count = 0;

	path.verbatim = true;
	buf_printf(&path, "%s/proc/%u/fd", all->reading->root, row->id);
	/*
	 * From Linux 6.2 the size of the folder is the count. Listing it makes an inode for each.
	 */
	if (all->is_live && !stat(path.text, &status) && status.st_size)
		vitals_set(row, PROCESS_FDS, status.st_size);
	else if (!file_each_entry(count_entry, &count, "%s", path.text))
		vitals_set(row, PROCESS_FDS, count);
}

static void read_memory(const struct process_reading *all, struct vitals_row *row)
{
	u64 pages[3], size = all->reading->page_size;
	char text[128];

	/* size resident shared: the last is what files and tmpfs back. */
	file_read(text, sizeof(text), "%s/proc/%u/statm", all->reading->root, row->id);
	if (scan_numbers(&(const char *){ text }, pages, 3) < 3)
		return;
	vitals_set(row, PROCESS_RSS, (s64)(pages[1] * size));
	vitals_set(row, PROCESS_ANON, (s64)((pages[1] - min(pages[1], pages[2])) * size));
}

bool read_process_io(const char *path, s64 bytes[2])
{
	char text[256];

	file_read(text, sizeof(text), "%s", path);
	return find_number(text, "read_bytes:", (u64 *)&bytes[0]) &&
	       find_number(text, "write_bytes:", (u64 *)&bytes[1]);
}

/*
 * On older kernels this file waits for an exec to finish, which on a dead mount is for ever. That
 * of a blocked process is therefore among the slow reads.
 */
static void read_io(const struct process_reading *all, struct vitals_row *row)
{
	BUF(path, PATH_LIMIT);
	s64 bytes[2];

	path.verbatim = true;
	buf_printf(&path, "%s/proc/%u/io", all->reading->root, row->id);
	if (row->values[PROCESS_STATE] == STATE_BLOCKED || !read_process_io(path.text, bytes))
		return;
	vitals_set(row, PROCESS_READ, bytes[0]);
	vitals_set(row, PROCESS_WRITTEN, bytes[1]);
}

static void keep(struct vitals_row *row, const struct vitals_row *old, u32 first, u32 last)
{
	for (u32 i = first; i <= last; i++)
		if (vitals_has(old, i) && (!vitals_has(row, i) || i == PROCESS_RSS))
			vitals_set(row, i, old->values[i]);
}

static const struct vitals_row *row_before(const struct process_reading *all,
					   const struct census_entry *entry)
{
	struct vitals_row like = { .table = VITALS_PROCESS,
				   .id = entry->pid,
				   .start = entry->start };

	return entry->known ? vitals_find(&all->reading->reader->last, &like) : NULL;
}

static bool read_process(const struct process_reading *all, struct census_entry *entry,
			 struct vitals_row *row)
{
	const struct vitals_row *old = row_before(all, entry);
	u64 runtime = runtime_of(all, entry->pid);
	bool has_run = !runtime || runtime != entry->runtime;
	u32 rss_before = entry->stat_rss;

	/*
	 * Others can wake a process or take its pages, so only a kernel thread is not read at all.
	 */
	if (!has_run && old && entry->is_kernel && old->values[PROCESS_STATE] == STATE_SLEEPING) {
		*row = *old;
		return true;
	}
	if (!read_stat(all, entry, row))
		return false;
	old = row_before(all, entry);
	entry->runtime = runtime;
	if (entry->is_kernel)
		return true;
	if (has_run || !old || entry->stat_rss != rss_before)
		read_memory(all, row);
	else
		keep(row, old, PROCESS_ANON, PROCESS_RSS);
	if (all->reading->reader->brief)
		return true;
	if (has_run || !old) {
		read_descriptors(all, row);
		read_io(all, row);
	} else {
		keep(row, old, PROCESS_FDS, PROCESS_FDS);
	}
	keep(row, old, PROCESS_READ, PROCESS_WRITTEN);
	return true;
}

/* Its share of the memory and its share of a CPU. The end of one that was in a reading matters. */
static u64 rank_process(void *context, const struct vitals_row *row)
{
	const struct process_reading *all = context;
	const struct census_entry *entry = census_find(all->census, row->id);
	u64 rank = (u64)row->values[PROCESS_RSS] / (all->memory / MIB + 1);

	if (vitals_has(row, PROCESS_END) || !entry)
		return rank;
	return rank + (u64)entry->recent * MIB / (all->uptime - all->since + 1);
}

/* Finds the parents of those that are new, so that descendants can be told. */
static void find_followed(struct process_reading *all)
{
	struct vitals_row row;

	for (u32 i = 0; i < all->census->nr; i++) {
		struct census_entry *entry = &all->census->entries[i];
		u64 runtime = runtime_of(all, entry->pid);

		if ((!runtime || runtime != entry->runtime) && read_stat(all, entry, &row))
			entry->runtime = entry->followed ? 0 : runtime;
	}
	census_spread(all->census);
}

static void add_ended(struct process_reading *all)
{
	for_each_row(old, &all->reading->reader->last, VITALS_PROCESS) {
		const struct census_entry *entry = census_find(all->census, old->id);
		struct vitals_row row = *old;

		if (vitals_has(old, PROCESS_END) || (entry && entry->start == old->start))
			continue;
		vitals_set(&row, PROCESS_END, (s64)all->uptime);
		vitals_put(all->reading->out, &row, rank_process, all);
	}
}

void read_process_vitals(struct reading *reading)
{
	struct census *census = &reading->reader->census;
	struct process_reading all = {
		.reading = reading,
		.census = census,
		.is_live = is_own_proc(reading->root),
		.uptime = vitals_value(reading->out, VITALS_SYSTEM, SYSTEM_UPTIME),
		.since = vitals_value(&reading->reader->last, VITALS_SYSTEM, SYSTEM_UPTIME),
		.memory = vitals_value(reading->out, VITALS_MEMORY, MEMORY_TOTAL),
	};

	census_take(census, reading->root);
	if (census->follows)
		find_followed(&all);
	for (u32 i = 0; i < census->nr; i++) {
		struct census_entry *entry = &census->entries[i];
		struct vitals_row row;

		if (census->follows && !entry->followed)
			continue;
		if (!read_process(&all, entry, &row)) {
			/* It has ended since it was listed: the next reading will say so. */
			const struct vitals_row *old = row_before(&all, entry);

			if (!old)
				continue;
			row = *old;
		}
		entry->recent = row.values[PROCESS_CPU] -
				min(entry->cpu, (u64)row.values[PROCESS_CPU]);
		entry->cpu = row.values[PROCESS_CPU];
		vitals_put(reading->out, &row, rank_process, &all);
	}
	add_ended(&all);
	reading->out->left_out[VITALS_PROCESS] += census->left_out;
}
