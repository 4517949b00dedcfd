// SPDX-License-Identifier: MIT
#include "core/vitals/columns.h"

#define TICK   10 /* ms: USER_HZ is 100 on every architecture that mote runs on */
#define PAGE   4096
#define SECTOR 512

static const struct vitals_column system_columns[] = {
	[SYSTEM_UPTIME] = { "uptime", KIND_LATEST, UNIT_MS, TICK },
	[SYSTEM_LOAD] = { "load", KIND_HIGHEST, UNIT_MILLI, 10 },
	[SYSTEM_RUNNING] = { "running", KIND_HIGHEST, UNIT_COUNT, 1 },
	[SYSTEM_BLOCKED] = { "blocked", KIND_HIGHEST, UNIT_COUNT, 1 },
	[SYSTEM_THREADS] = { "threads", KIND_HIGHEST, UNIT_COUNT, 1 },
	[SYSTEM_FORKS] = { "forks", KIND_COUNTER, UNIT_COUNT, 1 },
	[SYSTEM_MAJOR_FAULTS] = { "major_faults", KIND_COUNTER, UNIT_COUNT, 1 },
	[SYSTEM_OOM_KILLS] = { "oom_kills", KIND_COUNTER, UNIT_COUNT, 1 },
};

static const struct vitals_column memory_columns[] = {
	[MEMORY_TOTAL] = { "total", KIND_LATEST, UNIT_BYTES, PAGE },
	[MEMORY_FREE] = { "free", KIND_LOWEST, UNIT_BYTES, PAGE },
	[MEMORY_AVAILABLE] = { "available", KIND_LOWEST, UNIT_BYTES, PAGE },
	[MEMORY_ANON] = { "anon", KIND_HIGHEST, UNIT_BYTES, PAGE },
	[MEMORY_CACHE] = { "cache", KIND_HIGHEST, UNIT_BYTES, PAGE },
	[MEMORY_TMPFS] = { "tmpfs", KIND_HIGHEST, UNIT_BYTES, PAGE },
	[MEMORY_SLAB_RECLAIMABLE] = { "slab_reclaimable", KIND_HIGHEST, UNIT_BYTES, PAGE },
	[MEMORY_SLAB_UNRECLAIMABLE] = { "slab_unreclaimable", KIND_HIGHEST, UNIT_BYTES, PAGE },
	[MEMORY_VMALLOC] = { "vmalloc", KIND_HIGHEST, UNIT_BYTES, PAGE },
	[MEMORY_PAGE_TABLES] = { "page_tables", KIND_HIGHEST, UNIT_BYTES, PAGE },
	[MEMORY_SWAP_TOTAL] = { "swap_total", KIND_LATEST, UNIT_BYTES, PAGE },
	[MEMORY_SWAP] = { "swap", KIND_HIGHEST, UNIT_BYTES, PAGE },
	[MEMORY_UNACCOUNTED] = { "unaccounted", KIND_HIGHEST, UNIT_BYTES, PAGE },
};

static const struct vitals_column pressure_columns[] = {
	[PRESSURE_CPU] = { "cpu", KIND_COUNTER, UNIT_MS, TICK },
	[PRESSURE_MEMORY] = { "memory", KIND_COUNTER, UNIT_MS, TICK },
	[PRESSURE_MEMORY_FULL] = { "memory_full", KIND_COUNTER, UNIT_MS, TICK },
	[PRESSURE_IO] = { "io", KIND_COUNTER, UNIT_MS, TICK },
	[PRESSURE_IO_FULL] = { "io_full", KIND_COUNTER, UNIT_MS, TICK },
};

static const struct vitals_column cpu_columns[] = {
	[CPU_USER] = { "user", KIND_COUNTER, UNIT_MS, TICK },
	[CPU_SYSTEM] = { "system", KIND_COUNTER, UNIT_MS, TICK },
	[CPU_INTERRUPT] = { "interrupt", KIND_COUNTER, UNIT_MS, TICK },
	[CPU_STEAL] = { "steal", KIND_COUNTER, UNIT_MS, TICK },
	[CPU_IOWAIT] = { "iowait", KIND_COUNTER, UNIT_MS, TICK },
	[CPU_IDLE] = { "idle", KIND_COUNTER, UNIT_MS, TICK },
	[CPU_FREQUENCY] = { "frequency", KIND_HIGHEST, UNIT_KHZ, 1000 },
};

static const struct vitals_column thermal_columns[] = {
	[THERMAL_TEMPERATURE] = { "temperature", KIND_HIGHEST, UNIT_MILLICELSIUS, 100 },
};

static const struct vitals_column slab_columns[] = {
	[SLAB_SIZE] = { "size", KIND_HIGHEST, UNIT_BYTES, PAGE },
};

static const struct vitals_column irq_columns[] = {
	[IRQ_COUNT] = { "count", KIND_COUNTER, UNIT_COUNT, 1 },
};

static const struct vitals_column disk_columns[] = {
	[DISK_READS] = { "reads", KIND_COUNTER, UNIT_COUNT, 1 },
	[DISK_READ] = { "read", KIND_COUNTER, UNIT_BYTES, SECTOR },
	[DISK_WRITES] = { "writes", KIND_COUNTER, UNIT_COUNT, 1 },
	[DISK_WRITTEN] = { "written", KIND_COUNTER, UNIT_BYTES, SECTOR },
	[DISK_BUSY] = { "busy", KIND_COUNTER, UNIT_MS, 1 },
};

static const struct vitals_column fs_columns[] = {
	[FS_SIZE] = { "size", KIND_LATEST, UNIT_BYTES, PAGE },
	[FS_FREE] = { "free", KIND_LOWEST, UNIT_BYTES, PAGE },
	[FS_INODES] = { "inodes", KIND_LATEST, UNIT_COUNT, 1 },
	[FS_INODES_FREE] = { "inodes_free", KIND_LOWEST, UNIT_COUNT, 1 },
};

static const struct vitals_column net_columns[] = {
	[NET_RECEIVED] = { "received", KIND_COUNTER, UNIT_BYTES, 1 },
	[NET_SENT] = { "sent", KIND_COUNTER, UNIT_BYTES, 1 },
	[NET_ERRORS] = { "errors", KIND_COUNTER, UNIT_COUNT, 1 },
	[NET_DROPS] = { "drops", KIND_COUNTER, UNIT_COUNT, 1 },
};

static const struct vitals_column watch_columns[] = {
	[WATCH_VALUE] = { "value", KIND_HIGHEST, UNIT_MILLI, 1000 },
	[WATCH_LOWEST] = { "lowest", KIND_LOWEST, UNIT_MILLI, 1000 },
};

static const struct vitals_column process_columns[] = {
	[PROCESS_CPU] = { "cpu", KIND_COUNTER, UNIT_MS, TICK },
	[PROCESS_CHILDREN] = { "children", KIND_COUNTER, UNIT_MS, TICK },
	[PROCESS_ANON] = { "anon", KIND_HIGHEST, UNIT_BYTES, PAGE },
	[PROCESS_RSS] = { "rss", KIND_HIGHEST, UNIT_BYTES, PAGE },
	[PROCESS_FDS] = { "fds", KIND_HIGHEST, UNIT_COUNT, 1 },
	[PROCESS_THREADS] = { "threads", KIND_HIGHEST, UNIT_COUNT, 1 },
	[PROCESS_READ] = { "read", KIND_COUNTER, UNIT_BYTES, PAGE },
	[PROCESS_WRITTEN] = { "written", KIND_COUNTER, UNIT_BYTES, PAGE },
	[PROCESS_STATE] = { "state", KIND_HIGHEST, UNIT_STATE, 1 },
	[PROCESS_PARENT] = { "parent", KIND_LATEST, UNIT_COUNT, 1 },
	[PROCESS_END] = { "end", KIND_LATEST, UNIT_MS, TICK },
};

#define SCHEMA(name, columns)                      \
	{                                          \
		name, columns, ARRAY_SIZE(columns) \
	}

const struct vitals_schema vitals_schemas[VITALS_TABLES] = {
	[VITALS_SYSTEM] = SCHEMA("system", system_columns),
	[VITALS_MEMORY] = SCHEMA("mem", memory_columns),
	[VITALS_PRESSURE] = SCHEMA("pressure", pressure_columns),
	[VITALS_CPU] = SCHEMA("cpu", cpu_columns),
	[VITALS_THERMAL] = SCHEMA("thermal", thermal_columns),
	[VITALS_SLAB] = SCHEMA("slab", slab_columns),
	[VITALS_IRQ] = SCHEMA("irq", irq_columns),
	[VITALS_DISK] = SCHEMA("disk", disk_columns),
	[VITALS_FS] = SCHEMA("fs", fs_columns),
	[VITALS_NET] = SCHEMA("net", net_columns),
	[VITALS_WATCH] = SCHEMA("watch", watch_columns),
	[VITALS_PROCESS] = SCHEMA("process", process_columns),
};
