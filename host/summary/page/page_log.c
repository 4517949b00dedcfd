// SPDX-License-Identifier: MIT
/* The lines of the kernel log that a page has room for: a flood in one bin crowds out no other. */
#include <syslog.h>

#include "host/summary/page/page_parts.h"

/* Of warnings and worse, and as many of the rest. */
#define LINES_MAX   2500
#define LINE_LENGTH 200

/* The most lines that each bin may keep. */
static u32 quota_of(const u32 counts[PAGE_BINS + 1])
{
	u32 quota = LINES_MAX;

	for (;; quota--) {
		u32 sum = 0;

		for (u32 bin = 0; bin < PAGE_BINS; bin++)
			sum += min(counts[bin], quota);
		if (sum <= LINES_MAX)
			return quota;
	}
}

/* Each is its place, level and text, and how many lines were left out after it. */
void page_add_log(json_t *data, const struct page_axis *axis)
{
	const GArray *log = axis->evidence->log;
	u32 counts[2][PAGE_BINS + 1] = {}, kept[2][PAGE_BINS] = {}, quotas[2], left_out = 0;
	json_t *lines = json_array(), *latest = NULL;

	for (u32 i = 0; i < log->len; i++) {
		const struct log_line *line = &g_array_index(log, struct log_line, i);

		counts[line->level <= LOG_WARNING][page_bin(axis, line->at)]++;
	}
	for (u32 is_grave = 0; is_grave < 2; is_grave++)
		quotas[is_grave] = quota_of(counts[is_grave]);
	for (u32 i = 0; i < log->len; i++) {
		const struct log_line *line = &g_array_index(log, struct log_line, i);
		bool is_grave = line->level <= LOG_WARNING;
		u32 bin = page_bin(axis, line->at);

		if (bin == PAGE_BINS)
			continue;
		if (kept[is_grave][bin]++ >= quotas[is_grave]) {
			json_integer_set(json_array_get(latest, 3), ++left_out);
			continue;
		}
		left_out = 0;
		latest = json_pack("[fioi]", page_place(axis, line->at), line->level,
				   page_short_string(line->text, LINE_LENGTH), 0);
		json_array_append_new(lines, latest);
	}
	json_object_set_new(data, "log", lines);
}
