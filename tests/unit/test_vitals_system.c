// SPDX-License-Identifier: MIT
/* The system's and the devices' files in /proc, in the forms that old and new kernels give them. */
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <unistd.h>
#include <cmocka.h>

#include "tests/unit/support/fake_root.h"

#define IS(table, id, name, column, value) \
	assert_int_equal(fake_value(root, VITALS_##table, id, name, column), value)

#define NET_HEAD                                                                         \
	"Inter-|   Receive                                                |  Transmit\n" \
	" face |bytes    packets errs drop fifo frame compressed multicast|bytes\n"

static void only_the_uptime_is_needed(void **state)
{
	struct fake_root *root = *state;

	assert_int_equal(vitals_read(&root->reader, &root->now), -ENOENT);
	fake_read(root);
	assert_int_equal(root->now.nr_rows, 1);
	assert_int_equal(root->now.rows[0].present, BIT(SYSTEM_UPTIME));
	IS(SYSTEM, 0, "", SYSTEM_UPTIME, 60000);
}

static void memory_adds_up(void **state)
{
	static const char rest[] =
		"Buffers:  100 kB\nSwapCached: 7 kB\nCached:  20000 kB\nSwapTotal: 4096 kB\n"
		"SwapFree: 1024 kB\nAnonPages: 9000 kB\nShmemHugePages: 1 kB\nShmem: 2000 kB\n"
		"SReclaimable: 800 kB\nSUnreclaim: 1200 kB\nSecPageTables: 3 kB\nPageTables: 400 kB\n"
		"VmallocUsed: 500 kB\nHugePages_Total: 2\nHugepagesize: 2048 kB\n";
	struct fake_root *root = *state;

	fake_write(root, "proc/meminfo", "MemTotal: 65536 kB\nMemFree: 8000 kB\n%s", rest);
	fake_read(root);
	IS(MEMORY, 0, "", MEMORY_AVAILABLE, (8000 + 18100 + 800) * 1024ll);
	IS(MEMORY, 0, "", MEMORY_CACHE, 18100 * 1024ll);
	IS(MEMORY, 0, "", MEMORY_SWAP, 3072 * 1024ll);
	IS(MEMORY, 0, "", MEMORY_UNACCOUNTED, (65536 - 8000 - 20100 - 11900 - 4096) * 1024ll);

	fake_write(root, "proc/meminfo", "MemTotal: 8388608 kB\nMemAvailable: 5 kB\n%s", rest);
	fake_read(root);
	IS(MEMORY, 0, "", MEMORY_AVAILABLE, 5 * 1024ll);
	IS(MEMORY, 0, "", MEMORY_TOTAL, 8ll << 30);
}

static void cpus_come_and_go_and_counters_wrap(void **state)
{
	g_autofree char *zeros = g_strnfill(9000, '0');
	struct fake_root *root = *state;

	fake_write(root, "proc/stat",
		   "cpu  9 9 9 9\ncpu0 10 1 20 300 40 5 6 7 8 9\ncpu2 1 2 3 4\nintr %s\n"
		   "processes 4294967290\nprocs_running 2\nprocs_blocked 1\n",
		   zeros);
	fake_write(root, "proc/loadavg", "1.25 0.18 0.12 1/80 11206\n");
	fake_write(root, "proc/vmstat", "pgfault 1\npgmajfault 4294967295\n");
	fake_write(root, "proc/pressure/cpu", "some avg10=0.00 avg60=0.00 total=1234567\n");
	fake_write(root, "proc/pressure/io", "some avg10=1.00 total=50000\nfull total=20000\n");
	fake_read(root);
	assert_int_equal(vitals_count(&root->now, VITALS_CPU), 2);
	IS(CPU, 0, "", CPU_USER, 110);
	IS(CPU, 0, "", CPU_INTERRUPT, 110);
	IS(CPU, 2, "", CPU_IDLE, 40);
	IS(SYSTEM, 0, "", SYSTEM_LOAD, 1250);
	IS(SYSTEM, 0, "", SYSTEM_THREADS, 80);
	IS(SYSTEM, 0, "", SYSTEM_BLOCKED, 1);
	IS(PRESSURE, 0, "", PRESSURE_CPU, 1230);
	IS(PRESSURE, 0, "", PRESSURE_IO_FULL, 20);
	assert_false(vitals_has(root->now.rows, SYSTEM_OOM_KILLS));

	for (int i = 0; i < 2; i++) {
		fake_write(root, "proc/stat", "cpu0 20 1 20 300 39 5 6 7\nprocesses %d\n", 4 + i);
		fake_write(root, "proc/vmstat", "pgmajfault 2\noom_kill 1\n");
		fake_read(root);
		IS(SYSTEM, 0, "", SYSTEM_FORKS, (1ll << 32) + 4 + i);
		IS(SYSTEM, 0, "", SYSTEM_MAJOR_FAULTS, (1ll << 32) + 2);
	}
	assert_null(fake_row(root, VITALS_CPU, 2, ""));
	IS(CPU, 0, "", CPU_IOWAIT, 400);
}

static void write_eth0(struct fake_root *root, u64 bytes, u64 packets)
{
	fake_write(root, "proc/net/dev",
		   NET_HEAD "    lo: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n"
			    "  eth0:%llu %llu 1 2 0 0 0 0 500 1 3 4 0 0 0 0\n",
		   bytes, packets);
	fake_read(root);
}

static void an_interface_wraps_and_starts_again(void **state)
{
	struct fake_root *root = *state;

	write_eth0(root, 4000000000, 3000000);
	assert_int_equal(vitals_count(&root->now, VITALS_NET), 1);
	IS(NET, 0, "eth0", NET_ERRORS, 4);
	IS(NET, 0, "eth0", NET_DROPS, 6);
	/* Nearly a whole turn, which only the packets tell from a new start. */
	write_eth0(root, 3900000000, 6000000);
	IS(NET, 0, "eth0", NET_RECEIVED, (1ll << 32) + 3900000000);
	IS(NET, 0, "eth0", NET_SENT, 500);

	fake_write(root, "proc/net/dev", NET_HEAD);
	fake_read(root);
	assert_null(fake_row(root, VITALS_NET, 0, "eth0"));
	write_eth0(root, 1000, 10);
	IS(NET, 0, "eth0", NET_RECEIVED, (1ll << 32) + 3900001000);
	IS(NET, 0, "eth0", NET_SENT, 1000);
}

static void the_busiest_interfaces_are_kept(void **state)
{
	struct fake_root *root = *state;

	for (u32 round = 0; round < 2; round++) {
		g_autoptr(GString) text = g_string_new(NET_HEAD);

		for (u32 i = 0; i < VITALS_DEVICES_MAX + 5; i++)
			g_string_append_printf(text, "veth%u: %u 1 0 0 0 0 0 0 0 0 0 0\n", i,
					       i == VITALS_DEVICES_MAX + 2 ? round * 5000 : 900000);
		fake_write(root, "proc/net/dev", "%s", text->str);
		fake_read(root);
		assert_int_equal(root->now.left_out[VITALS_NET], 5);
		assert_int_equal(!!fake_row(root, VITALS_NET, 0, "veth18"), round);
	}
}

static void whole_disks_are_read(void **state)
{
	struct fake_root *root = *state;

	for (u32 round = 0; round < 2; round++) {
		fake_write(root, "proc/diskstats",
			   "   1  0 ram0 0 0 0 0 0 0 0 0 0 0 0\n"
			   "   7  1 loop1 1 0 8 0 0 0 0 0 0 0 0\n"
			   "   7 10 loop10 1 0 8 0 0 0 0 0 0 0 0\n"
			   " 179  0 mmcblk0 10 1 100 5 20 2 %u 6 0 77 11\n"
			   " 179  1 mmcblk0p1 10 1 100 5 20 2 200 6 0 77 11\n"
			   " 179  8 mmcblk0boot0 1 0 8 0 0 0 0 0 0 0 0\n"
			   "   8  0 sda 1 0 8 0 0 0 0 0 0 3 0 0 0 0 0 0 0\n"
			   "   8  1 sda1 1 8 0 0\n   8  2 sda2 1 0 8 0 0 0 0 0 0 3 0\n",
			   round ? 8 : UINT32_MAX - 7);
		fake_read(root);
	}
	assert_int_equal(vitals_count(&root->now, VITALS_DISK), 5);
	IS(DISK, 0, "mmcblk0", DISK_READ, 51200);
	IS(DISK, 0, "mmcblk0", DISK_WRITES, 20);
	IS(DISK, 0, "mmcblk0", DISK_WRITTEN, ((1ll << 32) + 8) * 512);
	IS(DISK, 0, "sda", DISK_BUSY, 3);
}

static void interrupts_survive_a_cpu_going_offline(void **state)
{
	struct fake_root *root = *state;

	fake_write(root, "proc/interrupts",
		   "     CPU0  CPU1\n  0:  4294967290  5   IO-APIC-edge      timer\n"
		   " 27:  10  20     GICv2  27 Level     arch_timer\n"
		   " 30:  0  0     GICv2  30 Level     unused\n"
		   " 16:  3  4  20 Edge      eth0, mmc0\n"
		   "IPI1:  1  2       Function call interrupts\nErr:  9\n");
	fake_read(root);
	assert_int_equal(vitals_count(&root->now, VITALS_IRQ), 4);
	IS(IRQ, 16, "eth0, mmc0", IRQ_COUNT, 7);
	IS(IRQ, 0, "Function call interrupts", IRQ_COUNT, 3);
	fake_write(root, "proc/interrupts", " CPU0 CPU1\n  0:  4  5   IO-APIC-edge      timer\n");
	fake_read(root);
	IS(IRQ, 0, "timer", IRQ_COUNT, (1ll << 32) + 9);
	for (int i = 0; i < 2; i++) {
		fake_write(root, "proc/interrupts", " CPU0\n 27:  %d  GICv2  arch_timer\n", 10 + i);
		fake_read(root);
		IS(IRQ, 27, "arch_timer", IRQ_COUNT, 30 + i);
	}
}

static void the_largest_slab_caches_are_kept(void **state)
{
	g_autoptr(GString) text = g_string_new("slabinfo - version: 2.1\n# name <active_objs>\n");
	struct fake_root *root = *state;

	for (u32 i = 1; i <= 20; i++)
		g_string_append_printf(text,
				       "cache-%u 9 9 64 64 2 : tunables 0 0 0 : slabdata 1 %u 0\n",
				       i, i * 7 % 20);
	fake_write(root, "proc/slabinfo", "%s", text->str);
	fake_read(root);
	assert_int_equal(vitals_count(&root->now, VITALS_SLAB), VITALS_LARGEST_MAX);
	for_each_row(row, &root->now, VITALS_SLAB)
		assert_true(row->values[SLAB_SIZE] >=
			    (20ll - VITALS_LARGEST_MAX) * 2 * getpagesize());
	IS(SLAB, 0, "cache-17", SLAB_SIZE, 38ll * getpagesize());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ROOT_TEST(only_the_uptime_is_needed),
		ROOT_TEST(memory_adds_up),
		ROOT_TEST(cpus_come_and_go_and_counters_wrap),
		ROOT_TEST(an_interface_wraps_and_starts_again),
		ROOT_TEST(the_busiest_interfaces_are_kept),
		ROOT_TEST(whole_disks_are_read),
		ROOT_TEST(interrupts_survive_a_cpu_going_offline),
		ROOT_TEST(the_largest_slab_caches_are_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
