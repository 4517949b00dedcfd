// SPDX-License-Identifier: MIT
/* Rules on the vitals: what is refused, and when each kind fires. */
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>
#include <cmocka.h>
#undef fail

#include "core/vitals/rule.h"
#include "os/stderr.h"

static struct vitals before, now;
static struct vitals_rule rule;

static void put(u32 table, u32 id, const char *name, u32 column, s64 value)
{
	struct vitals_row row;

	vitals_row_init(&row, table, id, name, strlen(name));
	row = *(vitals_find(&now, &row) ?: &row);
	vitals_set(&row, column, value);
	vitals_put(&now, &row, NULL, NULL);
}

static void start(const char *text)
{
	assert_int_equal(vitals_rule_parse(&rule, text), 0);
	vitals_clear(&before);
	vitals_clear(&now);
	put(VITALS_SYSTEM, 0, "", SYSTEM_UPTIME, 1000);
	put(VITALS_MEMORY, 0, "", MEMORY_TOTAL, 100ll * MIB);
}

/* Checks the reading, and begins the next as its copy, ten seconds later. */
static void expect(const char *culprit)
{
	g_autofree char *whole = g_strdup_printf("%s: %s", rule.text, culprit ?: "");
	BUF(reason, 200);

	assert_int_equal(vitals_rule_check(&rule, &before, &now, &reason), !!culprit);
	assert_string_equal(reason.text, culprit ? whole : "");
	vitals_copy(&before, &now);
	put(VITALS_SYSTEM, 0, "", SYSTEM_UPTIME, vitals_value(&now, VITALS_SYSTEM, 0) + 10000);
}

static void a_gauge_fires_each_time_it_crosses(void **state)
{
	start("mem.available<10%");
	expect(NULL);
	for (int i = 0; i < 2; i++) {
		put(VITALS_MEMORY, 0, "", MEMORY_AVAILABLE, 10ll * MIB);
		expect(NULL);
		put(VITALS_MEMORY, 0, "", MEMORY_AVAILABLE, 19ll * MIB / 2);
		expect("it is at 9.5%");
		put(VITALS_MEMORY, 0, "", MEMORY_AVAILABLE, MIB);
		expect(NULL);
	}
}

static void each_process_fires_once(void **state)
{
	start("process.rss>50M");
	put(VITALS_PROCESS, 7, "a\033b", PROCESS_RSS, 51ll * MIB);
	put(VITALS_PROCESS, 8, "small", PROCESS_RSS, MIB);
	expect("a\\x1bb (pid 7) is at 51.0M");
	expect(NULL);
	put(VITALS_PROCESS, 8, "small", PROCESS_RSS, 52ll * MIB);
	put(VITALS_PROCESS, 9, "big", PROCESS_RSS, 60ll * MIB);
	expect("big (pid 9) is at 60.0M, and 1 more");
	now.rows[now.nr_rows - 1].start = 5;
	expect("big (pid 9) is at 60.0M");
}

static void more_culprits_than_are_remembered_do_not_fire_again(void **state)
{
	start("process.fds > 5");
	for (u32 pid = 1; pid <= RULE_CULPRITS_MAX + 9; pid++)
		put(VITALS_PROCESS, pid, "x", PROCESS_FDS, pid + 5);
	expect("x (pid 41) is at 46, and 40 more");
	expect(NULL);
	put(VITALS_PROCESS, 99, "y", PROCESS_FDS, 6);
	expect("y (pid 99) is at 6");
}

static void names_choose_rows(void **state)
{
	start("process[cam*].fds>500");
	put(VITALS_PROCESS, 1, "init", PROCESS_FDS, 900);
	put(VITALS_PROCESS, 2, "camera", PROCESS_FDS, 501);
	expect("camera (pid 2) is at 501");

	start("fs[/data.1].free<5%");
	for (int i = 0; i < 2; i++) {
		put(VITALS_FS, 0, i ? "/" : "/data.1", FS_SIZE, 1ll << 60);
		put(VITALS_FS, 0, i ? "/" : "/data.1", FS_FREE, 1ll << 55);
	}
	expect("/data.1 is at 3.1%");

	start("watch.outside<-2.5");
	put(VITALS_WATCH, 0, "inside", WATCH_VALUE, -9000);
	put(VITALS_WATCH, 0, "outside", WATCH_VALUE, -2750);
	expect("outside is at -2.75");
	now.rows[now.nr_rows - 1].present = 0;
	expect(NULL);
	put(VITALS_WATCH, 0, "outside", WATCH_VALUE, -2750);
	expect(NULL);

	start(" Mem.Free < 10 % ");
	put(VITALS_MEMORY, 0, "", MEMORY_FREE, MIB);
	expect("it is at 1%");

	start("load>8");
	put(VITALS_SYSTEM, 0, "", SYSTEM_LOAD, 8010);
	expect("it is at 8.01");

	start("thermal > 70 c");
	put(VITALS_THERMAL, 0, "soc", THERMAL_TEMPERATURE, 70100);
	expect("soc is at 70.1C");
}

static void spend(s64 busy0, s64 busy1)
{
	for (u32 cpu = 0; cpu < 2; cpu++) {
		const struct vitals_row *old =
			vitals_find(&now, &(struct vitals_row){ .table = VITALS_CPU, .id = cpu });
		s64 busy = cpu ? busy1 : busy0;

		put(VITALS_CPU, cpu, "", CPU_SYSTEM, (old ? old->values[CPU_SYSTEM] : 0) + busy);
		put(VITALS_CPU, cpu, "", CPU_IDLE,
		    (old ? old->values[CPU_IDLE] : 0) + 10000 - busy);
	}
}

static void counters_are_compared_by_their_growth(void **state)
{
	start("cpu.busy>90%");
	spend(10000, 10000);
	expect(NULL);
	spend(10000, 0);
	expect(NULL);
	spend(10000, 9000);
	expect("it is at 95%");
	spend(10000, 10000);
	expect(NULL);

	start("cpu[*].busy>90%");
	spend(0, 0);
	expect(NULL);
	spend(0, 9500);
	expect("CPU 1 is at 95%");

	start("process.cpu>150%");
	put(VITALS_PROCESS, 3, "old", PROCESS_CPU, 900000);
	expect(NULL);
	put(VITALS_PROCESS, 4, "new", PROCESS_CPU, 16000);
	now.rows[now.nr_rows - 1].start = 2000;
	put(VITALS_PROCESS, 2, "left out before", PROCESS_CPU, 900000);
	expect("new (pid 4) is at 160%");

	start("net[eth0].sent>1M/s");
	put(VITALS_NET, 0, "eth0", NET_SENT, 1ll << 40);
	expect(NULL);
	put(VITALS_NET, 0, "eth0", NET_SENT, (1ll << 40) + 20ll * MIB);
	expect("eth0 is at 2.0M/s");

	start("system.oom_kills>0");
	put(VITALS_SYSTEM, 0, "", SYSTEM_OOM_KILLS, 4);
	expect(NULL);
	put(VITALS_SYSTEM, 0, "", SYSTEM_OOM_KILLS, 5);
	expect("it is at 0.1/s");
}

static void a_mistake_is_refused_with_its_cure(void **state)
{
	static const char *const cases[][2] = {
		{ "", "use one of: load, system, mem," },
		{ "memory.free<1M", "use one of: load, system, mem," },
		{ "mem.avail<1M", "use one of: total, free, available," },
		{ "cpu>90%", "use one of: busy, user," },
		{ "process.state>1", "'state' is no quantity" },
		{ "mem.free", "quote it for the shell" },
		{ "mem[x].free<1M", "leave the brackets out" },
		{ "fs[/data.free<5%", "a ] is missing" },
		{ "fs[].free<5%", "a name has from 1 to 39 bytes" },
		{ "mem.free<lots", "'lots' is no limit" },
		{ "mem.free<1M/s", "is no limit" },
		{ "process.fds>-1", "is no limit" },
		{ "cpu.busy>90", "give the limit in %" },
		{ "load>80%", "give the limit without %" },
		{ "cpu.busy>100%", "can never fire" },
		{ "mem.free<0", "can never fire" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char said[MESSAGE_MAX] = "";

		messages.fd = memfd_create("messages", 0);
		assert_int_equal(vitals_rule_parse(&rule, cases[i][0]), -EMISUSE);
		assert_true(pread(messages.fd, said, sizeof(said) - 1, 0) > 0);
		close(messages.fd);
		if (!strstr(said, cases[i][1]))
			assert_string_equal(said, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_gauge_fires_each_time_it_crosses),
		cmocka_unit_test(each_process_fires_once),
		cmocka_unit_test(more_culprits_than_are_remembered_do_not_fire_again),
		cmocka_unit_test(names_choose_rows),
		cmocka_unit_test(counters_are_compared_by_their_growth),
		cmocka_unit_test(a_mistake_is_refused_with_its_cure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
