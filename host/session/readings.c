// SPDX-License-Identifier: MIT
#include "host/session/readings.h"

bool sample_reading(const struct record *record, unsigned int index, struct reading *reading)
{
	unsigned int format = record->layout->read_format;
	struct words read = record->sample.read;
	bool enabled = format & PERF_FORMAT_TOTAL_TIME_ENABLED, id = format & PERF_FORMAT_ID;
	bool running = format & PERF_FORMAT_TOTAL_TIME_RUNNING, lost = format & PERF_FORMAT_LOST;
	bool group = format & PERF_FORMAT_GROUP;
	/*
	 * A group has its count, the times, then each member. One alone has the times in between.
	 */
	size_t times_end = 1 + enabled + running;
	size_t value_at = group ? times_end + (size_t)index * (1 + id + lost) : 0;
	size_t id_at = group ? value_at + 1 : times_end;

	if ((index && !group) || id_at + id + lost > read.nr)
		return false;
	*reading = (struct reading){
		.value = read.at[value_at],
		.enabled = enabled ? read.at[1] : 0,
		.running = running ? read.at[1 + enabled] : 0,
		.id = id ? read.at[id_at] : 0,
		.lost = lost ? read.at[id_at + id] : 0,
	};
	return true;
}
