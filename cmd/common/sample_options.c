// SPDX-License-Identifier: MIT
/* The options that say how often to sample and what a sample holds, under perf's names. */
#include <string.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "core/event/names.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/plan.h"
#include "drivers/source/perf/perf.h"

#define BUFFER_MAX (1024 * MIB)

static int check_rate(bool valid)
{
	if (!valid)
		return misuse("-F and -c take a number above 0");
	return sampling.frequency && sampling.period ? misuse("choose either -F or -c") : 0;
}

static int set_frequency(const char *text)
{
	u64 frequency = FREQUENCY_MAX;
	bool valid = !strcmp(text, "max") || parse_number(text, &frequency);

	sampling.frequency = min(frequency, FREQUENCY_MAX);
	return check_rate(valid && frequency);
}

static int set_period(const char *text)
{
	return check_rate(parse_number(text, &sampling.period) && (s64)sampling.period > 0);
}

static int set_buffer_size(const char *text)
{
	u64 size = 0;

	if (parse_number(text, &size))
		size = min(size, BUFFER_MAX) * getpagesize();
	else
		parse_size(text, &size);
	if (!size || size > BUFFER_MAX)
		return misuse("-m takes pages, or a size up to 1G");
	sampling.buffer_size = size;
	return 0;
}

static int set_call_graph(const char *mode)
{
	return perf_set_call_graph(&sampling.fields, mode ?: perf_default_call_graph());
}

static int set_max_stack(const char *text)
{
	u64 frames;

	if (!parse_number(text, &frames) || !frames || frames > UINT16_MAX)
		return misuse("--max-stack takes a number from 1 to %d", UINT16_MAX);
	sampling.max_stack = frames;
	return 0;
}

static int set_branches(const char *kinds)
{
	return perf_set_branches(&sampling.fields, kinds ?: "any");
}

static int add_fields(u64 bits)
{
	sampling.fields.sample_type |= bits;
	return 0;
}

static int set_user_registers(const char *names)
{
	add_fields(PERF_SAMPLE_REGS_USER);
	return perf_set_registers(&sampling.fields.sample_regs_user, names);
}

static int set_interrupt_registers(const char *names)
{
	add_fields(PERF_SAMPLE_REGS_INTR);
	return perf_set_registers(&sampling.fields.sample_regs_intr, names);
}

static int set_data(const char *unused)
{
	sampling.fields.mmap_data = true;
	return add_fields(PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC);
}

static int set_all_cgroups(const char *unused)
{
	sampling.all_cgroups = true;
	return add_fields(PERF_SAMPLE_CGROUP);
}

static int set_running_time(const char *unused)
{
	sampling.fields.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
				      PERF_FORMAT_TOTAL_TIME_RUNNING;
	return 0;
}

static int set_clock(const char *text)
{
	static const char names[] =
		"monotonic|mono monotonic_raw|raw realtime|real boottime|boot tai perf";
	static const s8 clocks[] = { CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME,
				     CLOCK_BOOTTIME,  CLOCK_TAI,	   CLOCK_UNREADABLE };
	const char *name = text;
	int number;

	if (!scan_literal(&name, "CLOCK_"))
		scan_literal(&name, "clock_");
	number = words_find(names, name, strlen(name));
	if (number < 0)
		return misuse("unknown clock '%s'\n"
			      "choose from: monotonic monotonic_raw realtime boottime tai perf",
			      text);
	plan.clock = (clockid_t)clocks[number];
	return 0;
}

/* Defines the function of an option that only adds one field. */
#define FIELD_SETTER(name, bit)                       \
	static int name(const char *unused)           \
	{                                             \
		return add_fields(PERF_SAMPLE_##bit); \
	}

FIELD_SETTER(set_physical, PHYS_ADDR)
FIELD_SETTER(set_data_page_size, DATA_PAGE_SIZE)
FIELD_SETTER(set_code_page_size, CODE_PAGE_SIZE)
FIELD_SETTER(set_weight, WEIGHT_STRUCT)
FIELD_SETTER(set_transaction, TRANSACTION)
FIELD_SETTER(set_cpu, CPU)
FIELD_SETTER(set_identifier, IDENTIFIER)
FIELD_SETTER(set_sample_period, PERIOD)
FIELD_SETTER(set_raw, RAW)
FIELD_SETTER(set_time, TIME)

#define FIELD(...) OPTION_IF(SAMPLE_FIELDS, __VA_ARGS__)

const struct option_entry sample_options[] = {
	OPTION(CALL, "F", "freq", "HZ", set_frequency, "samples a second, or max (4000)"),
	OPTION(CALL, "c", "count", "N", set_period, "one sample every N events"),
	OPTION(CALL, "g", "", "", set_call_graph, "call chains, by frame pointer (on MIPS, dwarf)"),
	OPTION(CALL, "", "call-graph", "MODE", set_call_graph, "fp, dwarf[,BYTES][,full] or lbr"),
	OPTION(CALL, "m", "mmap-pages", "N", set_buffer_size, "pages or size of each CPU's buffer"),
	FIELD(CALL, "", "max-stack", "N", set_max_stack, "most frames in a call chain"),
	FIELD(CALL, "d", "data", "", set_data, "data addresses and their sources"),
	FIELD(CALL, "", "phys-data", "", set_physical, "physical data addresses"),
	FIELD(CALL, "", "data-page-size", "", set_data_page_size, "page size at the data address"),
	FIELD(CALL, "", "code-page-size", "", set_code_page_size, "page size at the code address"),
	FIELD(CALL, "W", "weight", "", set_weight, "weights, such as a load's latency"),
	FIELD(CALL, "", "transaction", "", set_transaction, "transaction flags"),
	FIELD(CALL, "b", "branch-any", "", set_branches, "the last branches taken"),
	FIELD(CALL, "j", "branch-filter", "KINDS", set_branches, "those of some kinds only"),
	FIELD(CALL, "", "user-regs", "[NAMES]", set_user_registers, "the task's user registers"),
	FIELD(CALL, "I", "intr-regs", "[NAMES]", set_interrupt_registers,
	      "registers at the interrupt"),
	FIELD(CALL, "", "sample-cpu", "", set_cpu, "the CPU of each sample"),
	FIELD(CALL, "", "sample-identifier", "", set_identifier,
	      "the event's id, in a fixed place"),
	FIELD(CALL, "P", "period", "", set_sample_period, "the period, even if it is fixed"),
	FIELD(CALL, "R", "raw-samples", "", set_raw, "the PMU's raw data"),
	FIELD(CALL, "T", "timestamp", "", set_time, "times, which every sample has anyway"),
	FIELD(CALL, "", "running-time", "", set_running_time,
	      "with :S, the times enabled and running"),
	FIELD(CALL, "k", "clockid", "CLOCK", set_clock, "the clock of all times (monotonic)"),
	FIELD(FLAG, "", "switch-events", "", &sampling.switch_events, "record context switches"),
	FIELD(FLAG, "", "text-poke", "", &sampling.text_poke, "record changes to kernel code"),
	OPTION_IF(CGROUPS, CALL, "", "all-cgroups", "", set_all_cgroups,
		  "tag samples with their cgroup"),
	OPTION_IF(CGROUPS, FLAG, "", "namespaces", "", &sampling.namespaces,
		  "record the tasks' namespaces"),
	OPTION_END,
};
