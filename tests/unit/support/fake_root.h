/* SPDX-License-Identifier: MIT */
/* A folder that stands in for /, and a reader of its vitals. These are a cmocka test's state. */
#pragma once

#include "drivers/vitals/vitals_reader.h"

struct fake_root {
	char *path;
	u32 seconds;
	struct vitals now;
	struct vitals_reader reader;
};

int fake_root_set_up(void **state);
int fake_root_tear_down(void **state);

#define ROOT_TEST(name) cmocka_unit_test_setup_teardown(name, fake_root_set_up, fake_root_tear_down)

/* Makes the folders too. */
void fake_write(struct fake_root *root, const char *path, const char *format, ...) PRINTF(3, 4);
void fake_remove(struct fake_root *root, const char *path);
/* Takes a reading, a minute after the last. */
void fake_read(struct fake_root *root);
/* NULL if the reading has no such row. A process is found by its pid alone, the newest first. */
const struct vitals_row *fake_row(struct fake_root *root, u32 table, u32 id, const char *name);
/* Fails the test if it is missing. */
s64 fake_value(struct fake_root *root, u32 table, u32 id, const char *name, u32 column);
