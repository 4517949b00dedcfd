/* SPDX-License-Identifier: MIT */
/* Inside the reader: the parts of a reading, in the order in which they are taken. */
#pragma once

#include "core/lib/scan.h"
#include "drivers/kernel/file.h"
#include "drivers/vitals/vitals_reader.h"

#define MS_PER_TICK 10

struct reading {
	struct vitals_reader *reader;
	struct vitals *out;
	const char *root;
	u64 page_size;
};

int read_system_vitals(struct reading *reading);
void read_device_vitals(struct reading *reading);
void read_process_vitals(struct reading *reading);
void read_slow_vitals(struct reading *reading);

/* The bytes read and written, from a /proc/PID/io. */
bool read_process_io(const char *path, s64 bytes[2]);

/* Takes up to @nr decimal numbers, and makes the rest 0. Returns how many there were. */
u32 scan_numbers(const char **cursor, u64 *numbers, u32 nr);
/* Finds the line of @text that starts with @key, and takes the number after it. */
bool find_number(const char *text, const char *key, u64 *value);
/* A vitals_rank_fn: by the first column. */
u64 rank_by_value(void *unused, const struct vitals_row *row);
