// SPDX-License-Identifier: MIT
#include "drivers/vitals/totals.h"

static struct counter_total *find_total(struct counter_totals *totals, u32 key)
{
	for (u32 i = 0; i < totals->nr; i++)
		if (totals->entries[i].key == key)
			return &totals->entries[i];
	return NULL;
}

static struct counter_total *add_total(struct counter_totals *totals, u32 key)
{
	struct counter_total *total = totals->entries;

	if (totals->nr < TOTALS_MAX) {
		total += totals->nr++;
	} else {
		for (u32 i = 1; i < TOTALS_MAX; i++)
			if (totals->entries[i].seen < total->seen)
				total = &totals->entries[i];
		/* One of the last round may be yet to come in this one. */
		if (total->seen + 1 >= totals->round)
			return NULL;
	}
	*total = (struct counter_total){ .key = key };
	return total;
}

static bool has_started_again(const struct counter_total *total, const u64 *counters, u32 nr)
{
	for (u32 i = 1; i < nr; i++)
		if (counters[i] < total->raw[i] && total->raw[i] > UINT32_MAX)
			return true;
	return counters[0] < total->raw[0] && (u32)(counters[0] - total->raw[0]) > INT32_MAX;
}

void totals_update(struct counter_totals *totals, const struct vitals_row *row, u64 *counters,
		   u32 nr)
{
	u32 key = vitals_hash(row);
	struct counter_total *total = find_total(totals, key) ?: add_total(totals, key);
	bool is_new;

	if (!total)
		return;
	is_new = !total->seen;
	if (has_started_again(total, counters, nr))
		memset(total->raw, 0, sizeof(total->raw));
	total->seen = totals->round;
	total->activity -= (total->activity + 3) / 4;
	for (u32 i = 0; i < nr; i++) {
		u64 growth = counters[i] - total->raw[i];

		if (counters[i] < total->raw[i])
			growth = (u32)growth;
		/*
		 * All that it did since boot only breaks ties, until there is something to compare.
		 */
		total->activity += is_new ? (u64)(64 - __builtin_clzll(growth | 1)) : growth;
		total->raw[i] = counters[i];
		total->sums[i] += growth;
		counters[i] = total->sums[i];
	}
}

u64 totals_update_sum(struct counter_totals *totals, const struct vitals_row *row, u64 sum,
		      u32 nr_cpus)
{
	struct counter_total *total = find_total(totals, vitals_hash(row));

	/* A sum of other terms says nothing about growth. */
	if (total && total->raw[1] != nr_cpus)
		total->raw[0] = sum;
	totals_update(totals, row, &sum, 1);
	total = find_total(totals, vitals_hash(row));
	if (total)
		total->raw[1] = nr_cpus;
	return sum;
}

u64 totals_rank(void *totals, const struct vitals_row *row)
{
	const struct counter_total *total = find_total(totals, vitals_hash(row));

	return total ? total->activity + 1 : 0;
}
