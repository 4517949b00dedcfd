/* SPDX-License-Identifier: MIT */
/* The tables of the vitals and their columns. Their order and steps are part of the format. */
#pragma once

#include "core/lib/types.h"

#define VITALS_COLUMNS_MAX 13

/* The first three have one row. */
enum vitals_table {
	VITALS_SYSTEM,
	VITALS_MEMORY,
	VITALS_PRESSURE,
	VITALS_CPU,
	VITALS_THERMAL,
	VITALS_SLAB,
	VITALS_IRQ,
	VITALS_DISK,
	VITALS_FS,
	VITALS_NET,
	VITALS_WATCH,
	VITALS_PROCESS,
	VITALS_TABLES,
};

enum {
	SYSTEM_UPTIME,
	SYSTEM_LOAD,
	SYSTEM_RUNNING,
	SYSTEM_BLOCKED,
	SYSTEM_THREADS,
	SYSTEM_FORKS,
	SYSTEM_MAJOR_FAULTS,
	SYSTEM_OOM_KILLS,
};

enum {
	MEMORY_TOTAL,
	MEMORY_FREE,
	MEMORY_AVAILABLE,
	MEMORY_ANON,
	MEMORY_CACHE,
	MEMORY_TMPFS,
	MEMORY_SLAB_RECLAIMABLE,
	MEMORY_SLAB_UNRECLAIMABLE,
	MEMORY_VMALLOC,
	MEMORY_PAGE_TABLES,
	MEMORY_SWAP_TOTAL,
	MEMORY_SWAP,
	MEMORY_UNACCOUNTED,
};

enum {
	PRESSURE_CPU,
	PRESSURE_MEMORY,
	PRESSURE_MEMORY_FULL,
	PRESSURE_IO,
	PRESSURE_IO_FULL,
};

/* Those up to CPU_IDLE add up to the time for which the CPU was online. */
enum {
	CPU_USER,
	CPU_SYSTEM,
	CPU_INTERRUPT,
	CPU_STEAL,
	CPU_IOWAIT,
	CPU_IDLE,
	CPU_FREQUENCY,
};

enum {
	THERMAL_TEMPERATURE,
	SLAB_SIZE = 0,
	IRQ_COUNT = 0,
};

enum {
	DISK_READS,
	DISK_READ,
	DISK_WRITES,
	DISK_WRITTEN,
	DISK_BUSY,
};

enum {
	FS_SIZE,
	FS_FREE,
	FS_INODES,
	FS_INODES_FREE,
};

enum {
	NET_RECEIVED,
	NET_SENT,
	NET_ERRORS,
	NET_DROPS,
};

/* They differ only in a merged reading. */
enum {
	WATCH_VALUE,
	WATCH_LOWEST,
};

/* A process that has ended is in one more reading, with its last values and PROCESS_END. */
enum {
	PROCESS_CPU,
	PROCESS_CHILDREN,
	PROCESS_ANON,
	PROCESS_RSS,
	PROCESS_FDS,
	PROCESS_THREADS,
	PROCESS_READ,
	PROCESS_WRITTEN,
	PROCESS_STATE,
	PROCESS_PARENT,
	PROCESS_END,
};

/* From the best to the worst. */
enum process_state {
	STATE_SLEEPING,
	STATE_RUNNING,
	STATE_STOPPED,
	STATE_ZOMBIE,
	STATE_BLOCKED,
};

/* What merging keeps. */
enum vitals_kind {
	KIND_COUNTER, /* the latest; it never falls within a boot */
	KIND_HIGHEST,
	KIND_LOWEST,
	KIND_LATEST,
};

enum vitals_unit {
	UNIT_COUNT,
	UNIT_BYTES,
	UNIT_MS,
	UNIT_MILLI, /* thousandths of a plain number */
	UNIT_MILLICELSIUS,
	UNIT_KHZ,
	UNIT_STATE,
};

struct vitals_column {
	const char *name;
	u8 kind, unit;
	u16 step; /* values usually move by a multiple of this */
};

struct vitals_schema {
	const char *name;
	const struct vitals_column *columns;
	u8 nr_columns;
};

extern const struct vitals_schema vitals_schemas[VITALS_TABLES];
