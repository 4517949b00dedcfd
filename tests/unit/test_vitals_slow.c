// SPDX-License-Identifier: MIT
/* File systems, sensors and watched files, and those among them that hang. */
#include <fcntl.h>
#include <glib.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>
#include <cmocka.h>
#undef fail

#include "os/stderr.h"
#include "tests/unit/support/fake_root.h"

#define IS(table, id, name, column, value) \
	assert_int_equal(fake_value(root, VITALS_##table, id, name, column), value)

static sem_t server;
static _Atomic u32 nr_dead_calls;

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __wrap_statfs64(const char *path, struct statfs *space);

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __wrap_statfs64(const char *path, struct statfs *space)
{
	if (strstr(path, "/dead")) {
		nr_dead_calls++;
		sem_wait(&server);
		sem_post(&server);
	}
	*space = (struct statfs){ .f_frsize = 4096, .f_blocks = 1 << 21, .f_bavail = 5 };
	return 0;
}

static void watch(struct fake_root *root, const char *name)
{
	g_autofree char *text = g_strdup_printf("%s=%s/%s", name, root->path, name);

	assert_int_equal(vitals_watch(&root->reader, g_intern_string(text)), 0);
}

static void sensors_and_writable_mounts_are_read(void **state)
{
	struct fake_root *root = *state;

	fake_write(root, "proc/stat", "cpu0 1 1 1 1\ncpu1 1 1 1 1\n");
	fake_write(root, "sys/devices/system/cpu/cpu1/cpufreq/scaling_cur_freq", "1200345\n");
	fake_write(root, "sys/class/thermal/thermal_zone3/type", "cpu-thermal\n");
	fake_write(root, "sys/class/thermal/thermal_zone3/temp", "-5250\n");
	fake_write(root, "sys/class/thermal/cooling_device0/type", "fan\n");
	fake_write(root, "proc/mounts",
		   "rootfs / rootfs rw 0 0\n/dev/root / ext4 rw,relatime 0 0\n"
		   "proc /proc proc rw 0 0\n/dev/loop0 /rom squashfs ro 0 0\n"
		   "systemd-1 /dead autofs rw 0 0\n/dev/sda1 /my\\040card vfat rw 0 0\n"
		   "a /a/very/long/path/that/does/not/fit/into/a/name/1 ext4 rw 0 0\n"
		   "a /a/very/long/path/that/does/not/fit/into/a/name/2 ext4 rw 0 0\n");
	fake_read(root);
	IS(CPU, 1, "", CPU_FREQUENCY, 1200000);
	IS(CPU, 1, "", CPU_IDLE, 10);
	assert_false(vitals_has(fake_row(root, VITALS_CPU, 0, ""), CPU_FREQUENCY));
	IS(THERMAL, 3, "cpu-thermal", THERMAL_TEMPERATURE, -5200);
	assert_int_equal(vitals_count(&root->now, VITALS_FS), 4);
	IS(FS, 0, "/", FS_SIZE, 8ll << 30);
	IS(FS, 0, "/my card", FS_FREE, 5ll * 4096);
	assert_false(vitals_has(fake_row(root, VITALS_FS, 0, "/"), FS_INODES_FREE));
}

static void a_watch_is_the_first_number_in_its_file(void **state)
{
	struct fake_root *root = *state;

	fake_write(root, "plain", "42\n");
	fake_write(root, "words", "level - in dB: -71.25 of 3\n");
	fake_write(root, "hex", "0x1f\n");
	fake_write(root, "none", "unknown\n");
	watch(root, "plain");
	watch(root, "words");
	watch(root, "hex");
	watch(root, "none");
	watch(root, "absent");
	fake_read(root);
	assert_int_equal(vitals_count(&root->now, VITALS_WATCH), 3);
	IS(WATCH, 0, "plain", WATCH_VALUE, 42000);
	IS(WATCH, 0, "words", WATCH_VALUE, -71250);
	IS(WATCH, 0, "hex", WATCH_VALUE, 31000);

	messages.fd = -1;
	assert_int_equal(vitals_watch(&root->reader, "plain=/other"), -EMISUSE);
	assert_int_equal(vitals_watch(&root->reader, "=/x"), -EMISUSE);
	assert_int_equal(vitals_watch(&root->reader, "a b=/x"), -EMISUSE);
	assert_int_equal(vitals_watch(&root->reader, "x=relative"), -EMISUSE);
}

static void a_file_that_hangs_keeps_one_thread_and_answers_later(void **state)
{
	struct fake_root *root = *state;
	g_autofree char *path = g_build_filename(root->path, "stuck", NULL);
	int fd;

	assert_int_equal(mkfifo(path, 0600), 0);
	watch(root, "stuck");
	watch(root, "other");
	for (s64 i = 0; i < 30; i++) {
		fake_write(root, "other", "%lld", i);
		fake_read(root);
		IS(WATCH, 0, "other", WATCH_VALUE, i * 1000);
		assert_int_equal(fake_row(root, VITALS_WATCH, 0, "stuck")->present, 0);
	}
	assert_int_equal(root->reader.slow.nr_threads, 2);

	fd = open(path, O_WRONLY);
	assert_int_equal(write(fd, "7", 1), 1);
	close(fd);
	assert_true(worker_wait(&root->reader.slow.threads[0].worker, -1));
	fake_read(root);
	IS(WATCH, 0, "stuck", WATCH_VALUE, 7000);
	assert_int_equal(root->reader.slow.nr_threads, 2);
}

static void a_process_that_hangs_in_exec_costs_only_its_io(void **state)
{
	struct fake_root *root = *state;
	g_autofree char *path = g_build_filename(root->path, "proc/7/io", NULL);

	fake_write(root, "proc/7/stat", "7 (sh) D 1 1 1 0 -1 0 0 0 0 0 5 0 0 0 0 0 1 0 9 9 9 0\n");
	assert_int_equal(mkfifo(path, 0600), 0);
	fake_read(root);
	IS(PROCESS, 7, "", PROCESS_CPU, 50);
	assert_false(vitals_has(fake_row(root, VITALS_PROCESS, 7, ""), PROCESS_READ));
}

static void a_dead_server_costs_only_its_own_mounts(void **state)
{
	g_autoptr(GString) mounts = g_string_new(NULL);
	struct fake_root *root = *state;

	sem_init(&server, 0, 0);
	for (int i = 0; i < 9; i++)
		g_string_append_printf(mounts, "s:/ /dead%d %s rw 0 0\n", i,
				       i % 2 ? "nfs4" : "fuse.sshfs");
	fake_write(root, "proc/mounts", "%s/dev/sda /data ext4 rw 0 0\n", mounts->str);
	for (int i = 0; i < 30; i++) {
		fake_read(root);
		IS(FS, 0, "/data", FS_FREE, 5ll * 4096);
		assert_int_equal(fake_row(root, VITALS_FS, 0, "/dead8")->present, 0);
	}
	assert_int_equal(nr_dead_calls, SLOW_STUCK_MAX);
	assert_int_equal(root->reader.slow.nr_threads, SLOW_STUCK_MAX + 1);

	sem_post(&server);
	for (u32 i = 0; i < root->reader.slow.nr_threads; i++)
		assert_true(worker_wait(&root->reader.slow.threads[i].worker, -1));
	fake_read(root);
	assert_int_equal(vitals_count(&root->now, VITALS_FS), 10);
	for_each_row(row, &root->now, VITALS_FS)
		assert_true(vitals_has(row, FS_FREE));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ROOT_TEST(sensors_and_writable_mounts_are_read),
		ROOT_TEST(a_watch_is_the_first_number_in_its_file),
		ROOT_TEST(a_file_that_hangs_keeps_one_thread_and_answers_later),
		ROOT_TEST(a_process_that_hangs_in_exec_costs_only_its_io),
		ROOT_TEST(a_dead_server_costs_only_its_own_mounts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
