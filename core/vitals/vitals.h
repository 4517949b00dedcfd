/* SPDX-License-Identifier: MIT */
/*
 * One reading of the vitals: tables of rows, such as one for each process, with a number in each
 * column. The columns describe themselves, so merging, coding, rules and views are written once.
 *
 * The caller owns the struct, and a zeroed one is an empty reading. Rows are packed at its front,
 * 160 bytes each, and nothing here touches the rest: so keep it in static storage, and copy it
 * with vitals_copy(), never by assignment.
 */
#pragma once

#include "core/lib/buf.h"
#include "core/vitals/columns.h"

/* The host, which has no configuration, takes the most that any device may have. */
#ifdef CONFIG_VITALS_PROCESSES
#define VITALS_PROCESSES_MAX CONFIG_VITALS_PROCESSES
#define VITALS_DEVICES_MAX   CONFIG_VITALS_DEVICES
#define VITALS_CPUS_MAX	     CONFIG_MAX_CPUS
#else
#define VITALS_PROCESSES_MAX 4096
#define VITALS_DEVICES_MAX   128
#define VITALS_CPUS_MAX	     1024
#endif
#define VITALS_LARGEST_MAX 6 /* slab caches, and interrupt lines */
#define VITALS_WATCHES_MAX 16
#define VITALS_ROWS_MAX                                                          \
	(3 + VITALS_CPUS_MAX + 4 * VITALS_DEVICES_MAX + 2 * VITALS_LARGEST_MAX + \
	 VITALS_WATCHES_MAX + VITALS_PROCESSES_MAX)

#define VITALS_NAME_SIZE 40

/* A process is identified by id and start. Any other row is identified by id and name. */
struct vitals_row {
	char name[VITALS_NAME_SIZE]; /* any bytes, padded with at least one NUL */
	u64 start;		     /* of a process, in ms since boot */
	u32 id;			     /* a pid, or the number of a CPU, zone or interrupt */
	u16 table;
	u16 present; /* a bit for each column that has a value; the others are 0 */
	s64 values[VITALS_COLUMNS_MAX];
};

struct vitals_limits {
	u16 processes, devices, cpus;
};

#define VITALS_LIMITS \
	((struct vitals_limits){ VITALS_PROCESSES_MAX, VITALS_DEVICES_MAX, VITALS_CPUS_MAX })

struct vitals {
	struct vitals_limits limits;
	u32 nr_rows;
	u32 left_out[VITALS_TABLES];		 /* rows that did not fit */
	struct vitals_row rows[VITALS_ROWS_MAX]; /* in the order of vitals_compare() */
};

#define for_each_row(row, vitals, which)                                 \
	for (const struct vitals_row *row = vitals_first(vitals, which); \
	     row < (vitals)->rows + (vitals)->nr_rows && row->table == (which); row++)

/* Empties it. Rows can be put only into a reading that has been cleared, or copied to. */
static inline void vitals_clear(struct vitals *vitals)
{
	memset(vitals, 0, offsetof(struct vitals, rows));
	vitals->limits = VITALS_LIMITS;
}

static inline bool vitals_has(const struct vitals_row *row, unsigned int column)
{
	return row && row->present >> column & 1;
}

static inline void vitals_set(struct vitals_row *row, unsigned int column, s64 value)
{
	row->values[column] = value;
	row->present |= 1u << column;
}

void vitals_copy(struct vitals *to, const struct vitals *from);

/*
 * Makes @into, which may be empty, stand for its own period and that of @next, a later reading of
 * the same boot. Counters take the latest value and gauges the worst. A row that only one of them
 * has stays, so a process that came and went keeps its totals. Clear @into once it is stored.
 */
void vitals_merge(struct vitals *into, const struct vitals *next);

/* Starts a row with no values. The name is cut to fit. */
void vitals_row_init(struct vitals_row *row, enum vitals_table table, u32 id, const char *name,
		     size_t length);
/* Orders rows by table, then by identity. */
int vitals_compare(const struct vitals_row *a, const struct vitals_row *b);
u32 vitals_hash(const struct vitals_row *row);

/* Where the table's rows begin, even if it has none. */
const struct vitals_row *vitals_first(const struct vitals *vitals, enum vitals_table table);
u32 vitals_count(const struct vitals *vitals, enum vitals_table table);
/* The row with the identity of @like, or NULL. */
const struct vitals_row *vitals_find(const struct vitals *vitals, const struct vitals_row *like);
/* A value of a table that has one row; 0 if it is missing. */
s64 vitals_value(const struct vitals *vitals, enum vitals_table table, unsigned int column);

/* How much a row matters, beside the others of its table. */
typedef u64 vitals_rank_fn(void *context, const struct vitals_row *row);
/*
 * Adds a copy of @row, or replaces the row with its identity. If the table is full, the row of
 * lowest rank is left out and counted; without @rank, that is the new one.
 */
void vitals_put(struct vitals *vitals, const struct vitals_row *row, vitals_rank_fn *rank,
		void *context);

/* Adds a value as people read it: 51.2M, 1.50s, 71.5C. */
void vitals_format(struct buf *text, enum vitals_unit unit, s64 value);
