// SPDX-License-Identifier: MIT
#include "core/vitals/vitals.h"

#define FNV_BASIS 2166136261u
#define FNV_PRIME 16777619u

void vitals_copy(struct vitals *to, const struct vitals *from)
{
	memcpy(to, from, offsetof(struct vitals, rows) + from->nr_rows * sizeof(from->rows[0]));
}

void vitals_row_init(struct vitals_row *row, enum vitals_table table, u32 id, const char *name,
		     size_t length)
{
	*row = (struct vitals_row){ .table = table, .id = id };
	memcpy(row->name, name, strnlen(name, min(length, VITALS_NAME_SIZE - 1)));
}

int vitals_compare(const struct vitals_row *a, const struct vitals_row *b)
{
	if (a->table != b->table)
		return a->table - b->table;
	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	if (a->table == VITALS_PROCESS)
		return (a->start > b->start) - (a->start < b->start);
	return strcmp(a->name, b->name);
}

u32 vitals_hash(const struct vitals_row *row)
{
	u32 hash = (FNV_BASIS ^ row->table) * FNV_PRIME;

	hash = (hash ^ row->id) * FNV_PRIME;
	if (row->table == VITALS_PROCESS)
		return (hash ^ (u32)row->start) * FNV_PRIME;
	for (const char *at = row->name; *at; at++)
		hash = (hash ^ (u8)*at) * FNV_PRIME;
	return hash;
}

/* The index of the first row that is not before @like. */
static u32 place_of(const struct vitals *vitals, const struct vitals_row *like)
{
	u32 low = 0, high = vitals->nr_rows;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (vitals_compare(&vitals->rows[middle], like) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct vitals_row *vitals_first(const struct vitals *vitals, enum vitals_table table)
{
	return &vitals->rows[place_of(vitals, &(struct vitals_row){ .table = table })];
}

u32 vitals_count(const struct vitals *vitals, enum vitals_table table)
{
	return vitals_first(vitals, table + 1) - vitals_first(vitals, table);
}

const struct vitals_row *vitals_find(const struct vitals *vitals, const struct vitals_row *like)
{
	u32 at = place_of(vitals, like);

	if (at == vitals->nr_rows || vitals_compare(&vitals->rows[at], like))
		return NULL;
	return &vitals->rows[at];
}

s64 vitals_value(const struct vitals *vitals, enum vitals_table table, unsigned int column)
{
	for_each_row(row, vitals, table)
		return row->values[column];
	return 0;
}

static u32 limit_of(const struct vitals *vitals, enum vitals_table table)
{
	switch (table) {
	case VITALS_SYSTEM ... VITALS_PRESSURE:
		return 1;
	case VITALS_CPU:
		return vitals->limits.cpus;
	case VITALS_SLAB:
	case VITALS_IRQ:
		return VITALS_LARGEST_MAX;
	case VITALS_WATCH:
		return VITALS_WATCHES_MAX;
	case VITALS_PROCESS:
		return vitals->limits.processes;
	default:
		return vitals->limits.devices;
	}
}

/* Takes out the row of lowest rank, if @row ranks higher. */
static bool make_room(struct vitals *vitals, const struct vitals_row *row, vitals_rank_fn *rank,
		      void *context)
{
	u64 lowest = rank(context, row);
	s32 victim = -1;

	for_each_row(other, vitals, row->table) {
		u64 value = rank(context, other);

		if (value < lowest) {
			lowest = value;
			victim = (s32)(other - vitals->rows);
		}
	}
	if (victim < 0)
		return false;
	memmove(&vitals->rows[victim], &vitals->rows[victim + 1],
		(--vitals->nr_rows - victim) * sizeof(*row));
	return true;
}

void vitals_put(struct vitals *vitals, const struct vitals_row *row, vitals_rank_fn *rank,
		void *context)
{
	const struct vitals_row *same = vitals_find(vitals, row);
	u32 at;

	if (same) {
		vitals->rows[same - vitals->rows] = *row;
		return;
	}
	if (vitals_count(vitals, row->table) >= limit_of(vitals, row->table)) {
		/* These two are the largest few by definition, so nothing is amiss. */
		vitals->left_out[row->table] += row->table != VITALS_SLAB &&
						row->table != VITALS_IRQ;
		if (!rank || !make_room(vitals, row, rank, context))
			return;
	}
	at = place_of(vitals, row);
	memmove(&vitals->rows[at + 1], &vitals->rows[at], (vitals->nr_rows++ - at) * sizeof(*row));
	vitals->rows[at] = *row;
}
