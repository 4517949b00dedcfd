// SPDX-License-Identifier: MIT
/* The vitals of processes: in a made-up /proc, and of a real child. */
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cmocka.h>

#include "tests/unit/support/fake_root.h"

#define VALUE(pid, column) fake_value(root, VITALS_PROCESS, pid, "", PROCESS_##column)
#define ROW(pid)	   fake_row(root, VITALS_PROCESS, pid, "")

struct process {
	u32 pid, parent, start, ticks, pages, flags;
	const char *name;
	char state;
};

static void spawn(struct fake_root *root, struct process p)
{
	g_autofree char *path = g_strdup_printf("proc/%u/stat", p.pid);

	fake_write(
		root, path,
		"%u (%s) %c %u 1 1 0 -1 %u 0 0 0 0 %u 1 30 4 -51 -20 3 0 %u 9999 %u 4294967295 0\n",
		p.pid, p.name ?: "task", p.state ?: 'S', p.parent, p.flags, p.ticks, p.start,
		p.pages);
}

static void each_column_is_read(void **state)
{
	struct fake_root *root = *state;

	spawn(root, (struct process){ 7, 1, 250, 99, 10, .name = "a) R (\n) ", .state = 'D' });
	fake_write(root, "proc/7/statm", "900 12 5 1 0 8 0\n");
	fake_write(root, "proc/7/io",
		   "rchar: 1\nread_bytes: 4096\ncancelled_write_bytes: 1\n"
		   "write_bytes: 8589934592\n");
	fake_write(root, "proc/7/fd/0", "x");
	fake_write(root, "proc/7/fd/5", "x");
	spawn(root, (struct process){ 8, 2, .name = "kworker/u8:1-events_un", .flags = 0x200020 });
	spawn(root, (struct process){ 9, 1, .pages = 3 });
	fake_write(root, "proc/10/stat", "10 (cut short) S 1 1");
	fake_read(root);

	assert_int_equal(vitals_count(&root->now, VITALS_PROCESS), 3);
	assert_string_equal(ROW(7)->name, "a) R (\n) ");
	assert_int_equal(ROW(7)->start, 2500);
	assert_int_equal(VALUE(7, CPU), 1000);
	assert_int_equal(VALUE(7, CHILDREN), 340);
	assert_int_equal(VALUE(7, RSS), 12ll * getpagesize());
	assert_int_equal(VALUE(7, ANON), 7ll * getpagesize());
	assert_int_equal(VALUE(7, FDS), 2);
	assert_int_equal(VALUE(7, THREADS), 3);
	assert_int_equal(VALUE(7, READ), 4096);
	assert_int_equal(VALUE(7, WRITTEN), 1ll << 33);
	assert_int_equal(VALUE(7, STATE), STATE_BLOCKED);
	assert_string_equal(ROW(8)->name, "kworker/u8:1");
	assert_false(vitals_has(ROW(8), PROCESS_RSS));
	assert_int_equal(VALUE(9, RSS), 3ll * getpagesize());
	assert_false(vitals_has(ROW(9), PROCESS_FDS) || vitals_has(ROW(9), PROCESS_READ));
}

static void an_end_is_recorded_once_even_if_the_pid_is_reused(void **state)
{
	struct fake_root *root = *state;

	spawn(root, (struct process){ 5, 1, 100, 499 });
	spawn(root, (struct process){ 6, 1, 100, 699 });
	fake_read(root);
	fake_remove(root, "proc/5");
	spawn(root, (struct process){ 6, 1, 9000, 0 });
	fake_read(root);
	assert_int_equal(vitals_count(&root->now, VITALS_PROCESS), 3);
	assert_int_equal(VALUE(5, END), 120000);
	assert_int_equal(VALUE(5, CPU), 5000);
	assert_int_equal(ROW(6)[-1].values[PROCESS_END], 120000);
	assert_int_equal(ROW(6)[-1].values[PROCESS_CPU], 7000);
	assert_int_equal(VALUE(6, CPU), 10);
	assert_false(vitals_has(ROW(6), PROCESS_END));
	fake_read(root);
	assert_int_equal(vitals_count(&root->now, VITALS_PROCESS), 1);
}

static void the_processes_that_matter_are_kept(void **state)
{
	const u32 nr = VITALS_PROCESSES_MAX + 20;
	struct fake_root *root = *state;

	fake_write(root, "proc/meminfo", "MemTotal: 262144 kB\n");
	for (u32 pid = 1; pid <= nr; pid++)
		spawn(root, (struct process){ pid, .pages = 100 + pid });
	fake_read(root);
	assert_int_equal(root->now.left_out[VITALS_PROCESS], 20);
	assert_true(!ROW(20) && ROW(21) && ROW(nr));

	spawn(root, (struct process){ 3, .ticks = 600 });
	fake_read(root);
	assert_int_equal(VALUE(3, CPU), 6010);
	assert_null(ROW(21));
	assert_int_equal(root->now.left_out[VITALS_PROCESS], 20);
}

static void descendants_are_followed(void **state)
{
	struct fake_root *root = *state;

	spawn(root, (struct process){ 1 });
	spawn(root, (struct process){ 500, 1 });
	spawn(root, (struct process){ 501, 1 });
	spawn(root, (struct process){ 40, 500 });
	spawn(root, (struct process){ 30, 40 });
	assert_int_equal(vitals_follow(&root->reader, 500), 0);
	fake_read(root);
	assert_int_equal(vitals_count(&root->now, VITALS_PROCESS), 3);
	assert_true(ROW(500) && ROW(40) && ROW(30));

	/*
	 * An orphan stays, and a stranger with the pid of one that was followed does not come in.
	 */
	spawn(root, (struct process){ 30, 1 });
	spawn(root, (struct process){ 40, 1, 7000 });
	fake_read(root);
	fake_read(root);
	assert_int_equal(vitals_count(&root->now, VITALS_PROCESS), 2);
	assert_true(ROW(500) && ROW(30));
}

/* The child runs for far less than a tick each time, so its times in /proc do not move. */
static void a_process_that_hardly_runs_is_still_read(void **state)
{
	struct fake_root *root = *state;
	int down[2] = { -1, -1 }, up[2] = { -1, -1 };
	s64 first = 0;
	char byte;
	pid_t pid;

	assert_false(pipe(down) || pipe(up));
	pid = fork();
	if (!pid) {
		close(down[1]);
		while (read(down[0], &byte, 1) == 1 && dup(0) > 0 && write(up[1], &byte, 1) == 1)
			continue;
		_exit(0);
	}
	root->reader.root = NULL;
	vitals_follow(&root->reader, pid);
	for (int i = 0; i < 20; i++) {
		assert_true(write(down[1], "", 1) == 1 && read(up[0], &byte, 1) == 1);
		do
			fake_read(root);
		while (VALUE(pid, STATE) != STATE_SLEEPING);
		for (int again = 0; again < 2; again++) {
			fake_read(root);
			first = first ?: VALUE(pid, FDS);
			assert_int_equal(VALUE(pid, FDS), first + i);
			assert_true(VALUE(pid, ANON) > 0);
		}
	}
	assert_int_equal(vitals_count(&root->now, VITALS_PROCESS), 1);
	close(down[1]);
	waitpid(pid, NULL, 0);
	fake_read(root);
	assert_true(VALUE(pid, END) >= (s64)ROW(pid)->start);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ROOT_TEST(each_column_is_read),
		ROOT_TEST(an_end_is_recorded_once_even_if_the_pid_is_reused),
		ROOT_TEST(the_processes_that_matter_are_kept),
		ROOT_TEST(descendants_are_followed),
		ROOT_TEST(a_process_that_hardly_runs_is_still_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
