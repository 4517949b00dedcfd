// SPDX-License-Identifier: MIT
/*
 * The readers of /proc, /sys and /dev/kmsg, on a system that the input makes up.
 * A form feed starts a file, whose first line is how its path ends. Of two with one name, the
 * second is for the second reading of the vitals. No reader gets a file of this machine.
 */
#include <assert.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/loop/loop.h"
#include "drivers/crash/core_pattern.h"
#include "drivers/kernel/abstract_socket.h"
#include "drivers/kernel/proc/build_id.h"
#include "drivers/kernel/proc/meminfo.h"
#include "drivers/kernel/proc/proc.h"
#include "drivers/kernel/pstore.h"
#include "drivers/kernel/sysfs/cpus.h"
#include "drivers/kernel/sysfs/reserved_ram.h"
#include "drivers/sink/ring/flash.h"
#include "drivers/source/sources.h"
#include "drivers/source/spans/app_threads.h"
#include "drivers/vitals/vitals_reader.h"
#include "os/stderr.h"

/* To forget the mount point of the input before. */
#include "drivers/kernel/sysfs/cgroup.c" /* NOLINT(bugprone-suspicious-include) */

#define KERNEL_CPUS_MAX 8192
/* Every folder is this one. It has a process, a thermal zone and a file of pstore. */
#define FOLDER "tests/fuzz/entries"

static const char *input;
static size_t input_size;
static bool is_second;
static struct lane *log_lane;
static void (*slow_work)(struct worker *worker);

int __real_open(const char *path, int flags, ...);

int __wrap_open(const char *path, int flags, ...)
{
	const char *end = input + input_size, *found = NULL, *found_end = NULL;
	size_t path_length = strlen(path);
	int fd;

	if (flags & O_DIRECTORY)
		return __real_open(FOLDER, flags);
	for (const char *at = input, *next; at < end && (!found || is_second); at = next + 1) {
		const char *text = memchr(at, '\n', end - at);

		next = memchr(at, '\f', end - at) ?: end;
		if (text && text < next && (size_t)(text - at) <= path_length &&
		    !memcmp(path + path_length - (text - at), at, text - at)) {
			found = text + 1;
			found_end = next;
		}
	}
	if (!found) {
		errno = ENOENT;
		return -1;
	}
	fd = memfd_create("file", 0);
	assert(pwrite(fd, found, found_end - found, 0) == found_end - found);
	return fd;
}

int __wrap_mount(void)
{
	return 0;
}

int __wrap_lstat(const char *path, struct stat *status)
{
	*status = (struct stat){ .st_mode = S_IFREG };
	return 0;
}

int __wrap_statfs(void)
{
	errno = ENOENT;
	return -1;
}

int __wrap_loop_add_lane(struct loop *loop, struct lane *lane)
{
	log_lane = lane;
	return 0;
}

/* A worker's work is done at once, so that an input does the same in each run. */
int __wrap_worker_start(struct worker *worker, void (*work)(struct worker *worker))
{
	slow_work = work;
	return 1;
}

void __wrap_worker_wake(struct worker *worker)
{
	slow_work(worker);
}

bool __wrap_worker_is_idle(void)
{
	return true;
}

bool __wrap_worker_wait(void)
{
	return true;
}

static void read_vitals(void)
{
	static struct vitals_reader reader;
	static struct vitals reading;

	if (!reader.nr_watches)
		assert(!vitals_watch(&reader, "watched=/watched"));
	for (int i = 0; i < 2; i++) {
		is_second = i;
		if (!vitals_read(&reader, &reading))
			assert(vitals_count(&reading, VITALS_SYSTEM) == 1);
	}
}

/* Its lines are parsed as it opens, to learn the offset of their clock. */
static void read_log(void)
{
	kmsg_mode = KMSG_FROM_NOW;
	if (kmsg_source.open(NULL))
		return;
	lseek(log_lane->fd, 0, SEEK_SET);
	assert(log_lane->peek(log_lane) > 0);
	close(log_lane->fd);
}

static void read_pstore(void)
{
	static struct pstore_list list;
	static char room[PSTORE_TAIL];

	pstore_list(&list);
	for (int kind = PSTORE_DUMP; kind <= PSTORE_CONSOLE; kind++)
		assert(pstore_copy(&(struct pstore_file){ "dmesg-0", .kind = kind }, room,
				   sizeof(room)) <= sizeof(room));
}

static int check_socket(void *unused, const char *name)
{
	assert(g_str_has_prefix(name, "mote"));
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static u32 thread;
	char cpus[CPU_LIST_MAX];
	union file_id id = {};

	messages.fd = -1;
	input = (const char *)data;
	input_size = size;
	read_vitals();
	read_log();
	read_pstore();
	abstract_each(check_socket, NULL, "mote", SPARE_SEPARATOR);
	app_thread(7, 1, ++thread);
	build_id_of_notes(file_open(O_RDONLY, "/sys/kernel/notes"), &id);
	mount_point[0] = '\0';
	find_mount();
	core_pattern_adds_pid();
	mtd_check_unused("flash", 1);
	proc_pid_of(7);
	ram_is_reserved(0x10000000, 0x100fffff);
	if (cpus_read_present(cpus) > 0 && cpus_next(cpus, KERNEL_CPUS_MAX) < 0)
		assert(meminfo_fit_buffers(MIB, false) <= (int)MIB);
	return 0;
}
