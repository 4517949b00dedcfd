// SPDX-License-Identifier: MIT
#include "tests/unit/support/random_vitals.h"

#include "tests/unit/support/random_record.h"

#define PAGE	  4096
#define TICKS	  6000 /* in a minute */
#define PROCESSES 108
#define RUNNERS	  12

static s64 below(u64 *seed, u64 bound)
{
	return (s64)(random_next(seed) % bound);
}

static void shake(u64 *seed, struct vitals_row *row)
{
	const struct vitals_schema *schema = &vitals_schemas[row->table];

	for (u32 i = 0; i < schema->nr_columns; i++) {
		u64 moves[] = { 0, random_word(seed), BIT(63), BIT(below(seed, 64)),
				(u64)(below(seed, 99) - 9) * schema->columns[i].step };

		vitals_set(row, i, (s64)(row->values[i] + moves[below(seed, ARRAY_SIZE(moves))]));
		if (!below(seed, 16)) {
			row->present &= ~(1u << i);
			row->values[i] = 0;
		}
	}
}

static void rename_row(u64 *seed, struct vitals_row *row)
{
	u32 letters = below(seed, 2) ? 2 : 255;

	memset(row->name, 0, sizeof(row->name));
	for (s64 i = below(seed, letters == 2 ? 3 : VITALS_NAME_SIZE); i--;)
		row->name[i] = (char)(1 + below(seed, letters));
}

void wild_vitals(u64 *seed, const struct vitals *before, struct vitals *next)
{
	vitals_clear(next);
	for (u32 i = 0; i < before->nr_rows; i++) {
		struct vitals_row row = before->rows[i];

		if (below(seed, 2))
			shake(seed, &row);
		if (!below(seed, 20))
			rename_row(seed, &row);
		if (below(seed, 10))
			vitals_put(next, &row, NULL, NULL);
	}
	for (s64 left = below(seed, below(seed, 8) ? 8 : 300); left; left--) {
		struct vitals_row row = { .table = below(seed, VITALS_TABLES),
					  .id = below(seed, 2) ? (u64)below(seed, 4) :
								 random_word(seed) };

		if (row.table == VITALS_PROCESS)
			row.start = random_word(seed);
		rename_row(seed, &row);
		shake(seed, &row);
		vitals_put(next, &row, NULL, NULL);
	}
}

/* About @usual, give or take a quarter. */
static s64 about(u64 *seed, s64 usual)
{
	return usual - usual / 4 + below(seed, usual / 2 + 1);
}

static s64 wander(u64 *seed, s64 pages)
{
	return (below(seed, 2 * pages + 1) - pages) * PAGE;
}

static void add_row(struct vitals *vitals, u32 table, u32 id, const char *name)
{
	struct vitals_row row;

	vitals_row_init(&row, table, id, name, strlen(name));
	row.start = table == VITALS_PROCESS ? vitals_value(vitals, VITALS_SYSTEM, SYSTEM_UPTIME) :
					      0;
	for (u32 i = 0; i < vitals_schemas[table].nr_columns; i++) {
		const struct vitals_column *column = &vitals_schemas[table].columns[i];
		bool is_size = column->unit == UNIT_BYTES && column->kind != KIND_COUNTER;

		if (table != VITALS_PROCESS || i != PROCESS_END)
			vitals_set(&row, i, is_size ? (s64)(20000 + id * 37) * PAGE : 0);
	}
	vitals_put(vitals, &row, NULL, NULL);
}

static void boot(struct vitals *vitals)
{
	static const u8 counts[VITALS_TABLES] = { 1, 1, 1, 4, 1, 6, 6, 1, 3, 2, 0, PROCESSES };

	for (u32 table = 0; table < VITALS_TABLES; table++) {
		for (u32 i = 0; i < counts[table]; i++) {
			BUF(name, 16);

			if (table > VITALS_CPU)
				buf_printf(&name, "%s-%u", vitals_schemas[table].name, i * 7919);
			add_row(vitals, table, i, name.text);
		}
	}
}

static void run_memory(u64 *seed, s64 *values)
{
	s64 anon = wander(seed, 200), cache = wander(seed, 200), slab = wander(seed, 8);
	s64 other = wander(seed, 30);

	values[MEMORY_ANON] += anon;
	values[MEMORY_CACHE] += cache;
	values[MEMORY_SLAB_UNRECLAIMABLE] += slab;
	values[MEMORY_UNACCOUNTED] += other;
	values[MEMORY_FREE] -= anon + cache + slab + other;
	values[MEMORY_AVAILABLE] -= anon + slab + other;
}

static void run_row(u64 *seed, struct vitals_row *row)
{
	s64 *values = row->values, idle = TICKS, move;

	switch (row->table) {
	case VITALS_SYSTEM:
		values[SYSTEM_UPTIME] += (s64)TICKS * 10;
		values[SYSTEM_LOAD] = about(seed, 200) * 10;
		values[SYSTEM_RUNNING] = 1 + below(seed, 4);
		values[SYSTEM_FORKS] += about(seed, 40);
		break;
	case VITALS_MEMORY:
		run_memory(seed, values);
		break;
	case VITALS_PRESSURE:
		values[PRESSURE_CPU] += about(seed, 300) * 10;
		values[PRESSURE_IO] += about(seed, 30) * 10;
		break;
	case VITALS_CPU:
		for (u32 i = 0; i < CPU_IDLE; i++) {
			move = about(seed, (s64[]){ 2400, 600, 40, 0, 20 }[i]);
			values[i] += move * 10;
			idle -= move;
		}
		values[CPU_IDLE] += (idle + below(seed, 3) - 1) * 10;
		break;
	case VITALS_THERMAL:
		values[THERMAL_TEMPERATURE] = 60000 + below(seed, 20) * 100;
		break;
	case VITALS_SLAB:
	case VITALS_FS:
		values[row->table == VITALS_FS] += row->id < 2 ? wander(seed, 16) : 0;
		break;
	case VITALS_IRQ:
		values[IRQ_COUNT] += about(seed, 60000 >> 2 * row->id);
		break;
	case VITALS_DISK:
		values[DISK_WRITES] += about(seed, 100);
		values[DISK_WRITTEN] += about(seed, 500) * PAGE;
		values[DISK_BUSY] += about(seed, 300);
		break;
	case VITALS_NET:
		values[NET_RECEIVED] += about(seed, row->id ? 100000 : 5000);
		values[NET_SENT] += about(seed, row->id ? 5000000 : 5000);
		break;
	case VITALS_PROCESS:
		if (row->id >= RUNNERS)
			break;
		values[PROCESS_CPU] += (1 + about(seed, 4096 >> row->id)) * 10;
		move = row->id % 3 ? 0 : wander(seed, 50);
		values[PROCESS_ANON] += move;
		values[PROCESS_RSS] += move;
		values[PROCESS_WRITTEN] += row->id < 2 ? about(seed, 200) * PAGE : 0;
		break;
	}
}

void busy_vitals(u64 *seed, const struct vitals *before, struct vitals *next)
{
	struct vitals_row *last;

	vitals_clear(next);
	if (!before->nr_rows)
		boot(next);
	for (u32 i = 0; i < before->nr_rows; i++) {
		struct vitals_row row = before->rows[i];

		run_row(seed, &row);
		if (row.table != VITALS_PROCESS || !vitals_has(&row, PROCESS_END))
			vitals_put(next, &row, NULL, NULL);
	}
	last = &next->rows[next->nr_rows - 1];
	if (last->id >= PROCESSES && !below(seed, 3))
		vitals_set(last, PROCESS_END, vitals_value(next, VITALS_SYSTEM, SYSTEM_UPTIME));
	else if (last->id >= PROCESSES)
		last->values[PROCESS_CPU] += about(seed, 100) * 10;
	else if (!below(seed, 3))
		add_row(next, VITALS_PROCESS,
			PROCESSES + vitals_value(next, VITALS_SYSTEM, SYSTEM_FORKS) % 32768, "job");
}
