// SPDX-License-Identifier: MIT
/* The tally of exits, on a loop that only has a clock and an output. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>

#include <cmocka.h>

#include "core/task/exit_tally.h"

#define SECOND NSEC_PER_SEC
#define DAY    (86400 * SECOND)
#define FAILED W_EXITCODE(1, 0)

static struct loop loop;
static struct exit_tally tally;
static struct exits_note last;
static struct totals {
	u64 notes, ends, unnamed, lifetime_ms;
} noted;

static void put(struct output *output, struct record *record)
{
	size_t size;
	const struct note *note = note_of(record, &size);

	assert_int_equal(size, sizeof(last));
	memcpy(&last, note->data, size);
	noted.notes++;
	noted.ends += note->b;
	noted.unnamed += *last.comm ? 0 : note->b;
	noted.lifetime_ms += last.lifetime_ms;
}

static u64 read_clock(clockid_t clock)
{
	return loop.monotonic;
}

static void read_comm(u32 pid, char comm[COMM_SIZE])
{
	snprintf(comm, COMM_SIZE, "parent%u", pid);
}

static int set_up(void **state)
{
	static const struct loop_ops ops = { read_clock };
	static struct output output = { .put = put };
	static struct tasks tasks;

	loop = (struct loop){ .ops = &ops, .output = &output, .tasks = &tasks, .monotonic = DAY };
	tally = (struct exit_tally){ &loop, read_comm };
	noted = (struct totals){};
	return 0;
}

static void pass(u64 time)
{
	loop.time = loop.woken_at = loop.monotonic += time;
	exit_tally_tick(&tally);
}

static void run(const char *comm, u32 ppid, u32 status, u64 pause, u64 lifetime)
{
	struct process_exit exit = { 300, ppid, status, .lifetime = lifetime };

	pass(pause + lifetime);
	snprintf(exit.comm, sizeof(exit.comm), "%s", comm);
	exit.time = loop.monotonic;
	exit_tally_add(&tally, &exit);
	pass(0);
}

static void a_month_of_failing_jobs_takes_few_notes_and_loses_no_count(void **state)
{
	const u64 runs = 30 * DAY / (10 * SECOND);

	for (u64 i = 0; i < runs; i++)
		run("grep", 100 + i % 1000, FAILED, 10 * SECOND, 2 * NSEC_PER_MSEC);
	pass(DAY);
	assert_int_equal(noted.ends, runs);
	assert_int_equal(noted.lifetime_ms, 2 * runs);
	assert_in_range(noted.notes, 4 * 30, 5 * 30);
}

static void a_power_cut_costs_a_service_a_fifth_of_its_count(void **state)
{
	for (u64 i = 1; i <= 10000; i++) {
		run("camera", 1, FAILED, SECOND, SECOND);
		assert_true(noted.ends >= (i <= 8 ? i : i * 4 / 5 - 1));
	}
	assert_in_range(noted.notes, 20, 60);
	exit_tally_flush(&tally);
	assert_int_equal(noted.ends, 10000);
	assert_int_equal(last.in_a_row, 10000);
	assert_string_equal(last.parent, "parent1");
}

static void a_restart_is_by_the_same_parent_and_soon(void **state)
{
	run("camera", 1, FAILED, 0, SECOND);
	run("camera", 1, SIGKILL, 5 * SECOND, 3 * DAY);
	run("camera", 1, FAILED, 30 * SECOND, SECOND);
	assert_int_equal(last.in_a_row, 3);
	run("camera", 7, FAILED, 0, SECOND);
	assert_int_equal(last.in_a_row, 1);
	run("camera", 7, FAILED, 60 * SECOND, SECOND);
	assert_int_equal(last.in_a_row, 1);

	/* This one ran beside the last. */
	exit_tally_add(&tally, &(struct process_exit){ 301, 7, FAILED, "camera", DAY, loop.time });
	exit_tally_flush(&tally);
	assert_int_equal(last.in_a_row, 1);
}

static void a_flood_of_names_is_counted_and_hides_no_service(void **state)
{
	char name[COMM_SIZE];

	for (u32 i = 0; i < 5000; i++) {
		snprintf(name, sizeof(name), "job%u", i);
		run(name, 100, FAILED, 10 * NSEC_PER_MSEC, 0);
	}
	run("camera", 1, FAILED, 0, SECOND);
	assert_string_equal(last.comm, "camera");
	run("later", 100, FAILED, DAY, 0);
	assert_string_equal(last.comm, "later");
	assert_int_equal(noted.ends, 5002);
	assert_int_equal(noted.unnamed, 5000 - EXIT_PROGRAMS);
	assert_in_range(noted.notes, EXIT_PROGRAMS, EXIT_PROGRAMS + 12);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_month_of_failing_jobs_takes_few_notes_and_loses_no_count,
				       set_up),
		cmocka_unit_test_setup(a_power_cut_costs_a_service_a_fifth_of_its_count, set_up),
		cmocka_unit_test_setup(a_restart_is_by_the_same_parent_and_soon, set_up),
		cmocka_unit_test_setup(a_flood_of_names_is_counted_and_hides_no_service, set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
