// SPDX-License-Identifier: MIT
/* The task table, far smaller than all that it observes: it may forget, but never be wrong. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "core/record/note.h"
#include "core/task/tasks.h"

#define PIDS  200
#define SLOTS 6
#define PAGE  0x1000

/* The truth: a process's name and the file in each of its pages are numbers, or 0 for none. */
static struct process {
	unsigned int name, files[SLOTS];
} truth[PIDS];

static struct tasks tasks;

static int make_table(void **state)
{
	static struct task table[4 * TASK_WAYS];
	static struct map maps[48];
	static struct mapped_file files[24];

	memset(table, 0, sizeof(table));
	memset(maps, 0, sizeof(maps));
	memset(files, 0, sizeof(files));
	memset(truth, 0, sizeof(truth));
	tasks = (struct tasks){ table, ARRAY_SIZE(table) };
	tasks.maps = (struct maps){ maps, files, ARRAY_SIZE(maps), ARRAY_SIZE(files), 0 };
	return 0;
}

static void observe(u32 type, u16 misc, const void *body, size_t size)
{
	struct record record;

	sideband_build(&record, type, misc, 1, body, size);
	tasks_observe(&tasks, &record);
}

static void do_exec(u32 pid, unsigned int name)
{
	u64 record[(sizeof(struct comm_body) + COMM_SIZE) / sizeof(u64)] = { 0 };
	struct comm_body *body = (void *)record;

	body->pid = body->tid = pid;
	snprintf((char *)(body + 1), COMM_SIZE, "%u", name);
	truth[pid] = (struct process){ name };
	observe(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, &record, sizeof(record));
}

static void do_mmap(u32 pid, unsigned int slot, unsigned int file)
{
	u64 record[sizeof(struct mmap2_body) / sizeof(u64) + 2] = { 0 };
	struct mmap2_body *body = (void *)record;

	*body = (struct mmap2_body){ .pid = pid, .tid = pid, .start = slot * PAGE, .length = PAGE };
	snprintf(body->path, 2 * sizeof(u64), "%u", file);
	truth[pid].files[slot] = file;
	observe(PERF_RECORD_MMAP2, 0, &record, sizeof(record));
}

static void do_task(u32 type, u32 pid, u32 parent)
{
	if (type == PERF_RECORD_FORK)
		truth[pid] = truth[parent];
	observe(type, 0, &(struct task_body){ pid, parent, pid, parent }, sizeof(struct task_body));
}

/* Returns whether the table knows all about it. */
static bool check(u32 pid)
{
	const struct task *task = task_find(&tasks, pid);

	if (task && task->comm[0])
		assert_int_equal(atoi(task->comm), truth[pid].name);
	for (unsigned int slot = 0; task && task->has_maps && slot < SLOTS; slot++) {
		const struct map *map = maps_find(&tasks.maps, task->maps, slot * PAGE + 8);

		assert_int_equal(map ? atoi(tasks.maps.files[map->file].path) : 0,
				 truth[pid].files[slot]);
	}
	return task && task->comm[0] && task->has_maps;
}

static void an_exited_child_keeps_what_it_had(void **state)
{
	do_exec(1, 11);
	do_mmap(1, 0, 21);
	do_task(PERF_RECORD_FORK, 2, 1);
	do_mmap(2, 0, 22);
	do_exec(1, 12);
	do_task(PERF_RECORD_EXIT, 2, 1);
	assert_true(check(1));
	assert_true(check(2));
}

static void churn_evicts_others_before_a_busy_task(void **state)
{
	srandom(3);
	do_exec(1, 1);
	do_mmap(1, 0, 1);
	for (int i = 0; i < 20000; i++) {
		u32 pid = 2 + random() % (PIDS - 2), parent = 1 + random() % (PIDS - 1);

		if (parent != pid)
			do_task(PERF_RECORD_FORK, pid, parent);
		if (random() % 2) {
			do_exec(pid, 1 + random() % 1000);
			assert_true(check(pid));
		}
		for (long n = random() % 4; n--;)
			do_mmap(pid, random() % SLOTS, 1 + random() % 60);
		if (random() % 2)
			do_task(PERF_RECORD_EXIT, pid, parent);
		check(pid);
		check(parent);
		assert_true(check(1));
	}
}

static void mapping_a_page_again_evicts_nobody(void **state)
{
	do_exec(1, 11);
	do_mmap(1, 0, 21);
	do_exec(2, 12);
	do_mmap(2, 0, 21);
	for (int i = 0; i < 1000; i++)
		do_mmap(2, 1 + i % 2, 22);
	assert_true(check(1) && check(2));
}

static void a_thread_keeps_the_mappings_of_its_exited_leader(void **state)
{
	do_exec(1, 11);
	do_mmap(1, 0, 21);
	observe(PERF_RECORD_FORK, 0, &(struct task_body){ 1, 1, 2, 1 }, sizeof(struct task_body));
	do_task(PERF_RECORD_EXIT, 1, 1);
	do_exec(3, 13);
	do_mmap(3, 0, 23);
	do_task(PERF_RECORD_EXIT, 3, 1);
	do_exec(4, 14);
	for (int i = 0; i < 5000; i++)
		do_mmap(4, 0, 24);
	assert_true(check(1));
	assert_false(check(3));
}

/* The tables are read-only past the part that such a load needs. */
static void short_lived_processes_leave_the_far_pages_alone(void **state)
{
	static struct task table[256 * TASK_WAYS];
	const size_t size = 256 * KIB, needed = 64 * KIB;
	u8 *pages = mmap(NULL, 2 * size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_int_equal(mprotect(pages, needed, PROT_READ | PROT_WRITE), 0);
	assert_int_equal(mprotect(pages + size, needed, PROT_READ | PROT_WRITE), 0);
	tasks = (struct tasks){ table, ARRAY_SIZE(table) };
	tasks.maps = (struct maps){ (void *)pages, (void *)(pages + size),
				    size / sizeof(struct map), size / sizeof(struct mapped_file) };
	do_exec(1, 1);
	do_mmap(1, 0, 1);
	for (u32 i = 0; i < 20000; i++) {
		u32 pid = 2 + i % (PIDS - 2);

		do_task(PERF_RECORD_FORK, pid, 1);
		do_exec(pid, 2);
		for (unsigned int slot = 0; slot < SLOTS; slot++)
			do_mmap(pid, slot, 1 + i % 50 + slot);
		do_task(PERF_RECORD_EXIT, pid, 1);
		assert_true(check(pid) && check(1));
	}
	munmap(pages, 2 * size);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(an_exited_child_keeps_what_it_had, make_table),
		cmocka_unit_test_setup(churn_evicts_others_before_a_busy_task, make_table),
		cmocka_unit_test_setup(mapping_a_page_again_evicts_nobody, make_table),
		cmocka_unit_test_setup(a_thread_keeps_the_mappings_of_its_exited_leader,
				       make_table),
		cmocka_unit_test(short_lived_processes_leave_the_far_pages_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
