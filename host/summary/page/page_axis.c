// SPDX-License-Identifier: MIT
#include <math.h>

#include "host/session/selection.h"
#include "host/summary/page/page_parts.h"

static double in_ms(u64 nanoseconds)
{
	return (double)nanoseconds / NSEC_PER_MSEC;
}

void page_axis_init(struct page_axis *axis, const struct evidence *evidence)
{
	const struct chronicle *chronicle = &evidence->chronicle;
	struct period dates = {};

	*axis = (struct page_axis){ evidence, true,
				    .offsets = g_hash_table_new_full(NULL, NULL, NULL, g_free) };
	for (size_t i = 0; i < chronicle->input->nr_recordings; i++) {
		const struct chapter *chapter = &chronicle->chapters[i];
		double offset = axis->last - in_ms(chapter->times.first);

		g_hash_table_insert(axis->offsets,
				    GUINT_TO_POINTER(chronicle->input->recordings[i].number),
				    g_memdup2(&offset, sizeof(offset)));
		axis->last += in_ms(period_length(chapter->times)) + 1;
		if (!chapter->times.last)
			continue;
		axis->is_dated &= chapter->is_dated && chapter->dates.last >= dates.last;
		period_widen(&dates, chapter->dates.first);
		period_widen(&dates, chapter->dates.last);
	}
	if (axis->is_dated) {
		dates = period_overlap(dates, selection_dates());
		axis->first = floor(in_ms(dates.first));
		axis->last = in_ms(dates.last);
	}
	axis->last = fmax(ceil(axis->last), axis->first + 1);
}

void page_axis_clear(struct page_axis *axis)
{
	g_hash_table_unref(axis->offsets);
}

double page_place(const struct page_axis *axis, struct moment moment)
{
	const double *offset = g_hash_table_lookup(axis->offsets,
						   GUINT_TO_POINTER(moment.recording));

	return round(axis->is_dated ? in_ms(moment.date) : *offset + in_ms(moment.time));
}

u32 page_bin(const struct page_axis *axis, struct moment moment)
{
	double share = (page_place(axis, moment) - axis->first) / (axis->last - axis->first);

	return share >= 0 && share <= 1 ? (u32)fmin(share * PAGE_BINS, PAGE_BINS - 1) : PAGE_BINS;
}
