// SPDX-License-Identifier: MIT
#include "drivers/top/hot_functions.h"

#include <unistd.h>

#include "drivers/describe/kernel_lookups.h"
#include "drivers/kernel/proc/build_id.h"
#include "drivers/plan.h"
#include "os/clock.h"
#include "os/worker.h"

/* A program may be on a file system that hangs. Its time is then shown without names. */
#define WAIT_MS 1000
/* A pass over kallsyms is slow. It is made for this share of the kernel's time, and of one CPU. */
#define PASS_KERNEL_SHARE 5
#define PASS_CPU_SHARE	  50
/* After one, there is none for this many times its CPU time. */
#define PASS_PAUSE 10

struct ranking {
	u32 nr, max;
	struct ranked {
		u64 time;
		const struct hot_file *file;
		char name[FUNCTION_NAME_SIZE];
	} lines[FUNCTION_LINES_MAX + 1];
};

static struct worker worker;
/* The worker's, while it is busy. */
static struct hot_file question;
static struct elf_functions functions;

static void read_file(struct worker *unused)
{
	struct mmap2_body body = { .tid = question.tid,
				   .start = question.start,
				   .length = question.length,
				   .file = question.mapped.id };
	int fd = mapped_file_open(&body, question.mapped.path);

	elf_functions_find(&functions, fd);
	if (fd >= 0)
		close(fd);
}

int hot_functions_start(void)
{
	return worker_start(&worker, read_file);
}

static bool would_rank(const struct ranking *ranking, u64 time)
{
	return time > (ranking->nr == ranking->max ? ranking->lines[ranking->nr - 1].time : 0);
}

static void rank(struct ranking *ranking, const struct hot_file *file, const char *name, u64 time)
{
	struct ranked *line = &ranking->lines[ranking->nr];
	struct buf text;

	if (!would_rank(ranking, time))
		return;
	for (; line > ranking->lines && line[-1].time < time; line--)
		*line = line[-1];
	line->time = time;
	line->file = file;
	text = buf_init(line->name, sizeof(line->name));
	buf_puts(&text, name);
	ranking->nr += ranking->nr < ranking->max;
}

static bool find_program_names(const struct hot_file *file, const struct hot_spot *spots)
{
	if (!worker_is_idle(&worker))
		return false;
	question = *file;
	functions.nr = file->nr_spots;
	for (u32 i = 0; i < file->nr_spots; i++)
		functions.offsets[i] = spots[i].offset;
	worker_wake(&worker);
	return worker_wait(&worker, WAIT_MS);
}

static void rank_program(struct ranking *ranking, const struct hot_file *file,
			 const struct hot_spot *spots)
{
	bool has_names = file->nr_spots && find_program_names(file, spots);
	u64 time = 0, unnamed = file->time;

	for (u32 i = 0; has_names && i < file->nr_spots; i++) {
		u16 name = functions.names[i];

		time += name ? spots[i].time : 0;
		if (i + 1 < file->nr_spots && functions.names[i + 1] == name)
			continue;
		rank(ranking, file, functions.text + name, time);
		unnamed -= time;
		time = 0;
	}
	rank(ranking, file, "", unnamed);
}

/* NULL if it has not been looked up. */
static const char *kernel_name(u64 address)
{
	return IS_ENABLED(CONFIG_KERNEL_SYMBOLS) ? kernel_function_known(address) : NULL;
}

/* Interrupts and softirqs also run as the idle task, so that alone does not make time idle. */
static u64 busy_time(const struct hot_spot *spot)
{
	const char *name = kernel_name(spot->offset);
	bool is_idle = !name || strstr(name, "idle") || strstr(name, "halt");

	return spot->time - (is_idle ? spot->idle_task_time : 0);
}

static void find_kernel_names(const struct hot_spot *spots, u32 nr, u64 elapsed)
{
	static u64 next_pass;
	u64 unknown = 0, busy = 0, last = 0, cost;

	if (clock_read(CLOCK_MONOTONIC) < next_pass)
		return;
	for (u32 i = 0; i < nr; i++) {
		if (kernel_name(spots[i].offset))
			busy += busy_time(&spots[i]);
		else
			unknown += spots[i].time;
	}
	if (unknown * PASS_KERNEL_SHARE < busy + unknown || unknown * PASS_CPU_SHARE < elapsed)
		return;
	for (u32 i = 0; i < nr; i++) {
		if (!kernel_name(spots[i].offset)) {
			last = spots[i].offset;
			kernel_function_want(NULL, last);
		}
	}
	cost = clock_read(CLOCK_THREAD_CPUTIME_ID);
	kernel_function_name(last);
	cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - cost;
	next_pass = clock_read(CLOCK_MONOTONIC) + cost * PASS_PAUSE;
}

static void rank_kernel(struct ranking *ranking, const struct hot_file *file,
			const struct hot_spot *spots, u64 elapsed)
{
	u64 time = 0, unnamed = file->time;

	if (IS_ENABLED(CONFIG_KERNEL_SYMBOLS) && !plan.no_symbols)
		find_kernel_names(spots, file->nr_spots, elapsed);
	for (u32 i = 0; i < file->nr_spots; i++) {
		const char *name = kernel_name(spots[i].offset);

		unnamed -= spots[i].time;
		if (!name || !*name) {
			unnamed += busy_time(&spots[i]);
			continue;
		}
		time += busy_time(&spots[i]);
		if (i + 1 < file->nr_spots && kernel_name(spots[i + 1].offset) == name)
			continue;
		rank(ranking, file, name, time);
		time = 0;
	}
	rank(ranking, file, "", unnamed);
}

/* A kernel function's name may be followed by a tab and its module. */
static void print_line(struct screen *screen, const struct ranked *line, u64 elapsed,
		       bool in_kernel)
{
	const char *file = line->file->mapped.path, *slash = strrchr(file, '/');
	const char *end = strchrnul(line->name, in_kernel ? '\t' : '\0');

	file = *end ? end + 1 : slash ? slash + 1 : file;
	screen_line(screen, "%16s  %-20s  %.*s%s", as_share(line->time, elapsed).text, file,
		    (int)(end - line->name), line->name, line->name[0] ? "" : "(no name)");
}

void print_functions(struct screen *screen, const struct hot_spots *hot, u64 elapsed, u32 nr)
{
	static struct ranking ranking;
	const struct hot_file *kernel = &hot->files[FILE_KERNEL];
	const struct hot_spot *spots = hot->spots;
	BUF(losses, 48);

	ranking.nr = 0;
	ranking.max = min(nr, FUNCTION_LINES_MAX);
	for (const struct hot_file *file = hot->files; file < hot->files + hot->nr_files; file++) {
		if (file == kernel)
			rank_kernel(&ranking, file, spots, elapsed);
		else if (would_rank(&ranking, file->time))
			rank_program(&ranking, file, spots);
		spots += file->nr_spots;
	}
	if (hot->nr_lost)
		buf_printf(&losses, "  (%llu samples lost)", hot->nr_lost);
	screen_line(screen, "%s", "");
	screen_line(screen, "%16s  %-20s  FUNCTION%s", "CPU%", "FILE", losses.text);
	for (u32 i = 0; i < ranking.nr; i++)
		print_line(screen, &ranking.lines[i], elapsed, ranking.lines[i].file == kernel);
}
