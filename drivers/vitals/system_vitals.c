// SPDX-License-Identifier: MIT
/* The system as a whole: CPU times, load, memory and pressure. */
#include "drivers/vitals/vitals_parts.h"

/* The fields of a CPU's line. Guests' time is in the first two already. */
enum {
	USER,
	NICE,
	SYSTEM,
	IDLE,
	IOWAIT,
	IRQ,
	SOFTIRQ,
	STEAL,
	CPU_FIELDS
};

struct system_reading {
	struct reading *reading;
	struct vitals_row row;
};

/* Idle and I/O-wait time are estimates for a sleeping CPU, and either may step back. */
static void read_cpu(struct reading *reading, u32 cpu, const char *line)
{
	const struct vitals_row *old;
	struct vitals_row row;
	u64 ticks[CPU_FIELDS];

	scan_numbers(&line, ticks, CPU_FIELDS);
	u64 times[] = {
		[CPU_USER] = ticks[USER] + ticks[NICE],
		[CPU_SYSTEM] = ticks[SYSTEM],
		[CPU_INTERRUPT] = ticks[IRQ] + ticks[SOFTIRQ],
		[CPU_STEAL] = ticks[STEAL],
		[CPU_IOWAIT] = ticks[IOWAIT],
		[CPU_IDLE] = ticks[IDLE],
	};

	vitals_row_init(&row, VITALS_CPU, cpu, "", 0);
	old = vitals_find(&reading->reader->last, &row);
	for (u32 i = 0; i < ARRAY_SIZE(times); i++)
		vitals_set(&row, i, max((s64)(times[i] * MS_PER_TICK), old ? old->values[i] : 0));
	vitals_put(reading->out, &row, NULL, NULL);
}

/* These are an unsigned long, and never start again. */
static void set_counter(struct system_reading *system, u32 column, u64 value)
{
	u64 old = vitals_value(&system->reading->reader->last, VITALS_SYSTEM, column);

	vitals_set(&system->row, column, (s64)(value < old ? old + (u32)(value - old) : value));
}

static int take_stat_line(void *context, const char *line)
{
	struct system_reading *system = context;
	u64 value;

	if (scan_literal(&line, "cpu")) {
		if (*line != ' ' && scan_number(&line, 10, &value))
			read_cpu(system->reading, value, line);
	} else if (find_number(line, "processes ", &value)) {
		set_counter(system, SYSTEM_FORKS, value);
	} else if (find_number(line, "procs_running ", &value)) {
		vitals_set(&system->row, SYSTEM_RUNNING, (s64)value);
	} else if (find_number(line, "procs_blocked ", &value)) {
		vitals_set(&system->row, SYSTEM_BLOCKED, (s64)value);
	}
	return 0;
}

static int take_vmstat_line(void *context, const char *line)
{
	u64 value;

	if (find_number(line, "pgmajfault ", &value))
		set_counter(context, SYSTEM_MAJOR_FAULTS, value);
	else if (find_number(line, "oom_kill ", &value))
		set_counter(context, SYSTEM_OOM_KILLS, value);
	return 0;
}

/* 0.20 0.18 0.12 1/80 11206 */
static void read_load(const char *root, struct vitals_row *row)
{
	char text[64];
	const char *at = text;
	u64 threads;
	s64 load;

	file_read(text, sizeof(text), "%s/proc/loadavg", root);
	if (scan_thousandths(&at, &load))
		vitals_set(row, SYSTEM_LOAD, load);
	at = strchr(at, '/');
	if (at++ && scan_number(&at, 10, &threads))
		vitals_set(row, SYSTEM_THREADS, (s64)threads);
}

static u64 bytes_of(const char *meminfo, const char *key)
{
	u64 kib;

	return find_number(meminfo, key, &kib) ? kib * KIB : 0;
}

static s64 not_negative(u64 value)
{
	return max((s64)value, 0);
}

static void read_memory(struct reading *reading)
{
	static const char *const keys[VITALS_COLUMNS_MAX] = {
		[MEMORY_TOTAL] = "MemTotal:",
		[MEMORY_FREE] = "MemFree:",
		[MEMORY_AVAILABLE] = "MemAvailable:",
		[MEMORY_ANON] = "AnonPages:",
		[MEMORY_TMPFS] = "Shmem:",
		[MEMORY_SLAB_RECLAIMABLE] = "SReclaimable:",
		[MEMORY_SLAB_UNRECLAIMABLE] = "SUnreclaim:",
		[MEMORY_VMALLOC] = "VmallocUsed:",
		[MEMORY_PAGE_TABLES] = "PageTables:",
		[MEMORY_SWAP_TOTAL] = "SwapTotal:",
	};
	struct vitals_row row = { .table = VITALS_MEMORY };
	const u64 *bytes = (const u64 *)row.values;
	char text[LINE_LIMIT];
	u64 value, known;

	file_read(text, sizeof(text), "%s/proc/meminfo", reading->root);
	for (u32 i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i] && find_number(text, keys[i], &value))
			vitals_set(&row, i, (s64)(value * KIB));
	if (!vitals_has(&row, MEMORY_TOTAL))
		return;
	vitals_set(&row, MEMORY_CACHE,
		   not_negative(bytes_of(text, "Cached:") + bytes_of(text, "Buffers:") -
				bytes[MEMORY_TMPFS]));
	vitals_set(&row, MEMORY_SWAP,
		   not_negative(bytes[MEMORY_SWAP_TOTAL] - bytes_of(text, "SwapFree:")));
	/* Before Linux 3.14. The kernel's own estimate is lower by its watermarks. */
	if (!vitals_has(&row, MEMORY_AVAILABLE))
		vitals_set(&row, MEMORY_AVAILABLE,
			   (s64)(bytes[MEMORY_FREE] + bytes[MEMORY_CACHE] +
				 bytes[MEMORY_SLAB_RECLAIMABLE]));
	known = bytes[MEMORY_FREE] +
		bytes_of(text, "HugePages_Total:") / KIB * bytes_of(text, "Hugepagesize:");
	for (u32 i = MEMORY_ANON; i <= MEMORY_PAGE_TABLES; i++)
		known += bytes[i];
	vitals_set(&row, MEMORY_UNACCOUNTED, not_negative(bytes[MEMORY_TOTAL] - known));
	vitals_put(reading->out, &row, NULL, NULL);
}

/* some avg10=0.00 avg60=0.00 avg300=0.00 total=MICROSECONDS, then the same for full. */
static void read_stalls(const char *root, const char *file, struct vitals_row *row, u32 first,
			u32 last)
{
	char text[256];
	const char *at = text;
	u64 total;

	file_read(text, sizeof(text), "%s/proc/pressure/%s", root, file);
	for (; *at && first <= last; at++) {
		if (scan_literal(&at, "total=") && scan_number(&at, 10, &total))
			vitals_set(row, first++, (s64)(total / 1000 / MS_PER_TICK * MS_PER_TICK));
		if (!*at)
			break;
	}
}

static void read_pressure(struct reading *reading)
{
	struct vitals_row row = { .table = VITALS_PRESSURE };

	read_stalls(reading->root, "cpu", &row, PRESSURE_CPU, PRESSURE_CPU);
	if (!row.present)
		return;
	read_stalls(reading->root, "memory", &row, PRESSURE_MEMORY, PRESSURE_MEMORY_FULL);
	read_stalls(reading->root, "io", &row, PRESSURE_IO, PRESSURE_IO_FULL);
	vitals_put(reading->out, &row, NULL, NULL);
}

int read_system_vitals(struct reading *reading)
{
	struct system_reading system = { reading, { .table = VITALS_SYSTEM } };
	const char *root = reading->root;
	char text[64];
	int length = file_read(text, sizeof(text), "%s/proc/uptime", root);
	s64 uptime;

	if (!scan_thousandths(&(const char *){ text }, &uptime))
		return length < 0 ? length : -EINVAL;
	vitals_set(&system.row, SYSTEM_UPTIME, uptime);
	file_each_line(take_stat_line, &system, "%s/proc/stat", root);
	read_load(root, &system.row);
	read_memory(reading);
	if (!reading->reader->brief) {
		file_each_line(take_vmstat_line, &system, "%s/proc/vmstat", root);
		read_pressure(reading);
	}
	vitals_put(reading->out, &system.row, NULL, NULL);
	return 0;
}
