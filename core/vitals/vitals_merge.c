// SPDX-License-Identifier: MIT
/* One reading in the place of several. */
#include "core/vitals/vitals.h"

/* Makes a second of CPU time count as much as a MiB of memory. */
#define BYTES_PER_MS KIB

static void merge_row(struct vitals_row *row, const struct vitals_row *earlier)
{
	const struct vitals_schema *schema = &vitals_schemas[row->table];

	for (u32 i = 0; i < schema->nr_columns; i++) {
		enum vitals_kind kind = schema->columns[i].kind;
		s64 old = earlier->values[i];

		if (vitals_has(earlier, i) &&
		    (!vitals_has(row, i) || (kind == KIND_HIGHEST && old > row->values[i]) ||
		     (kind == KIND_LOWEST && old < row->values[i])))
			vitals_set(row, i, old);
	}
}

/*
 * What still exists comes first, since its next reading would look like a new start. Of the
 * processes that have ended, the small ones go: their time is still in their parents' rows.
 */
static u64 rank_merged(void *next, const struct vitals_row *row)
{
	const u64 *values = (const u64 *)row->values;
	bool exists = vitals_find(next, row);
	u64 size = 0;

	if (row->table == VITALS_PROCESS) {
		exists &= !vitals_has(row, PROCESS_END);
		size = (values[PROCESS_CPU] + values[PROCESS_CHILDREN]) * BYTES_PER_MS +
		       values[PROCESS_RSS];
	}
	return (u64)exists << 63 | size >> 1;
}

void vitals_merge(struct vitals *into, const struct vitals *next)
{
	into->limits = next->limits;
	for (u32 i = 0; i < next->nr_rows; i++) {
		struct vitals_row row = next->rows[i];
		const struct vitals_row *earlier = vitals_find(into, &row);

		if (earlier)
			merge_row(&row, earlier);
		vitals_put(into, &row, rank_merged, (void *)next);
	}
	for (u32 table = 0; table < VITALS_TABLES; table++)
		into->left_out[table] = max(into->left_out[table], next->left_out[table]);
}
