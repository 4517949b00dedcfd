// SPDX-License-Identifier: MIT
/*
 * From events and options to attrs. The PMUs are those of a made-up hybrid chip with a memory
 * controller, since no emulator has either.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>
#undef fail

#include "core/lib/message.h"
#include "drivers/kernel/sysfs/event_source.h"
#include "drivers/source/perf/counter.h"
#include "drivers/source/perf/perf.h"
#include "os/stderr.h"

#define BASIC (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

static struct event events[2 * GROUP_MAX];

static int start_plan(void **state)
{
	static char names[4 * KIB];

	pmu_root = "tests/unit/fixtures/pmus";
	sampling = (struct sampling){ .frequency = 10 };
	plan = (struct plan){
		.target.child = 1,
		.events = events,
		.max_events = ARRAY_SIZE(events),
		.names = names,
		.names_left = sizeof(names),
		.clock = CLOCK_MONOTONIC,
	};
	return 0;
}

static void add(const char *list)
{
	assert_int_equal(perf_add_events(list), 0);
}

static void expect_refusal(const char *list, const char *message)
{
	char text[MESSAGE_MAX] = "";

	start_plan(NULL);
	messages.fd = memfd_create("messages", 0);
	assert_int_equal(perf_add_events(list), -EMISUSE);
	assert_true(pread(messages.fd, text, sizeof(text) - 1, 0) > 0);
	close(messages.fd);
	messages.fd = STDERR_FILENO;
	if (!strstr(text, message))
		assert_string_equal(text, message);
}

static void fills_split_fields_and_overrides_aliases(void **state)
{
	add("cpu_core/event=0x1c2,umask=3,inv,config2=7/u,cpu_core/mem-loads,ldlat=30/");
	assert_int_equal(events[0].attr.type, 4);
	assert_int_equal(events[0].attr.config, 0x1008003c2);
	assert_int_equal(events[0].attr.config2, 7);
	assert_true(events[0].attr.exclude_kernel && !events[0].attr.exclude_user);
	assert_int_equal(events[1].attr.config, 0x1cd);
	assert_int_equal(events[1].attr.config1, 30);
}

static void covers_every_kind_of_core(void **state)
{
	const struct event *atom = &events[1];

	add("cycles,mem-loads,cpu_atom/instructions/");
	assert_int_equal(plan.nr_events, 4);
	assert_null(events[0].cpus);
	atom += atom->attr.type != 10;
	assert_string_equal(atom->name, "cpu_atom/mem-loads/");
	assert_string_equal(atom->cpus, "2-3,6");
	assert_int_equal(atom->attr.config, 0xd0);
	assert_int_equal(events[3].attr.type, PERF_TYPE_HARDWARE);
	assert_string_equal(events[3].cpus, "2-3,6");

	assert_int_equal(pmu_count_cores(), 2);
	assert_int_equal(pmu_core_type(1), 4);
	assert_int_equal(pmu_core_type(6), 10);
	assert_int_equal(pmu_core_type(5), -ENOENT);
}

static void opens_a_shared_pmu_on_its_own_cpu(void **state)
{
	add("ddr/reads,port=5/");
	assert_true(events[0].cpu_wide);
	assert_string_equal(events[0].cpus, "0");
	assert_int_equal(events[0].attr.config, 2);
	assert_int_equal(events[0].attr.config3, 0x50);
}

static void explains_mistakes(void **state)
{
	expect_refusal("mem-laods", "did you mean 'mem-loads'?");
	expect_refusal("cpu_cor/event=1/", "did you mean 'cpu_core'?");
	expect_refusal("cpu_core/umsk=1/", "did you mean 'umask'?");
	expect_refusal("cycles/perod=1/", "did you mean 'period'?");
	expect_refusal("cycles:z", "expected a modifier");
	expect_refusal("cpu_core/umask=0x100/", "too many bits");
	expect_refusal("cpu_core/umask=x/", "expected a number");
	expect_refusal("ddr/reads/", "needs a value for its term 'port'");
	expect_refusal("ddr/reads.unit/", "unknown term");
	expect_refusal("cycles/period=0/", "out of range");
	expect_refusal("cycles/name/", "needs a value");
	expect_refusal("cycles/call-graph=up/", "unknown call graph");
	expect_refusal("{cpu_core/event=1/,cs,cpu_atom/event=1/}", "cannot span");
	expect_refusal("{cs,ddr/event=1/}", "cannot mix");
	expect_refusal("mem:main", "expected mem:ADDRESS");
	expect_refusal("mem:8:rq", "expected an access");
}

static void asks_only_for_the_fields_that_are_needed(void **state)
{
	add("cpu-clock/period=1000/");
	assert_ptr_equal(configure_sampling(), &events[0]);
	assert_int_equal(plan.nr_events, 1);
	assert_int_equal(events[0].attr.sample_type, BASIC);
	assert_true(events[0].attr.mmap2 && events[0].attr.enable_on_exec);
	assert_int_equal(events[0].flags, NOTE_EVENT_PROFILE);
}

static void asks_for_the_identifier_only_if_layouts_differ(void **state)
{
	add("cycles,cs");
	configure_sampling();
	assert_int_equal(events[1].attr.sample_type, BASIC | PERF_SAMPLE_PERIOD | PERF_SAMPLE_ID);

	start_plan(NULL);
	add("cycles,cs/period=1/");
	configure_sampling();
	assert_int_equal(events[1].attr.sample_type, BASIC | PERF_SAMPLE_IDENTIFIER);
	assert_int_equal(events[1].flags, 0);
}

static void terms_win_over_options(void **state)
{
	sampling.period = 7;
	perf_set_call_graph(&sampling.fields, "dwarf,100");
	add("cs,cs/freq=5,call-graph=no,no-inherit,name=quiet/,cs/call-graph=dwarf,stack-size=64/");
	configure_sampling();
	assert_int_equal(events[0].attr.sample_period, 7);
	assert_int_equal(events[0].attr.sample_stack_user, 104);
	assert_true(events[0].attr.inherit && events[0].attr.exclude_callchain_user);
	assert_string_equal(events[1].name, "quiet");
	assert_true(events[1].attr.freq && !events[1].attr.inherit);
	assert_int_equal(events[1].attr.sample_type,
			 BASIC | PERF_SAMPLE_PERIOD | PERF_SAMPLE_IDENTIFIER);
	assert_int_equal(events[2].attr.sample_stack_user, 64);
}

static void a_sampling_leader_reads_its_members(void **state)
{
	add("{cpu-clock,cpu_atom/event=1/}:SD");
	assert_ptr_equal(configure_sampling(), &events[2]);
	assert_true(events[0].attr.read_format & PERF_FORMAT_GROUP);
	assert_string_equal(events[0].cpus, "2-3,6");
	assert_true(events[0].attr.pinned && !events[1].attr.pinned);
	assert_int_equal(events[1].leader, 0);
	assert_int_equal(events[1].attr.sample_period, 0);
	assert_true(events[1].attr.sample_type & PERF_SAMPLE_ID);
	assert_int_equal(events[0].flags, 0);
}

static void a_delay_needs_a_dummy_for_the_side_band(void **state)
{
	plan.delay = NSEC_PER_SEC;
	add("cycles");
	assert_ptr_equal(configure_sampling(), &events[1]);
	assert_int_equal(events[1].flags, NOTE_EVENT_HIDDEN);
	assert_true(events[1].attr.enable_on_exec && events[1].attr.comm);
	assert_false(events[0].attr.enable_on_exec || events[0].attr.comm);
}

static void scales_a_multiplexed_count(void **state)
{
	assert_int_equal(count_scaled((struct count){ 1000, 400, 100 }), 4000);
	assert_int_equal(count_scaled((struct count){ BIT(50), BIT(41), BIT(40) }), BIT(51));
	assert_int_equal(count_scaled((struct count){ UINT64_MAX, 7, 7 }), UINT64_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(fills_split_fields_and_overrides_aliases, start_plan),
		cmocka_unit_test_setup(covers_every_kind_of_core, start_plan),
		cmocka_unit_test_setup(opens_a_shared_pmu_on_its_own_cpu, start_plan),
		cmocka_unit_test(explains_mistakes),
		cmocka_unit_test_setup(asks_only_for_the_fields_that_are_needed, start_plan),
		cmocka_unit_test_setup(asks_for_the_identifier_only_if_layouts_differ, start_plan),
		cmocka_unit_test_setup(terms_win_over_options, start_plan),
		cmocka_unit_test_setup(a_sampling_leader_reads_its_members, start_plan),
		cmocka_unit_test_setup(a_delay_needs_a_dummy_for_the_side_band, start_plan),
		cmocka_unit_test(scales_a_multiplexed_count),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
