/* SPDX-License-Identifier: MIT */
/* The rows of a report: a profile's entries, summed by the keys that the user chose. */
#pragma once

#include "host/session/profile.h"

/* Those from KEY_FILE on are of a frame, and those before of a whole sample. */
enum sort_key {
	KEY_WEIGHT,
	KEY_WEIGHT2,
	KEY_WEIGHT3,
	KEY_CPU,
	KEY_PID,
	KEY_TID,
	KEY_TASK,
	KEY_CGROUP,
	KEY_FILE,
	KEY_SYMBOL,
	KEY_SOURCE,
	NR_KEYS,
};

struct sort_order {
	enum sort_key keys[NR_KEYS];
	unsigned int nr_keys;
	bool inlined; /* inlined functions have rows of their own */
};

struct row {
	/*
	 * By place in the order: a number, or an interned name. Names and not frames tell rows
	 * apart, so that two builds of a program share theirs.
	 */
	u64 values[NR_KEYS];
	u64 samples, self; /* of the stacks that end here; self and total are periods */
	u64 total;	   /* of those that pass through here */
	u64 weight_sum[3];
	GPtrArray *entries; /* those that end here, or NULL */
	const struct profile_entry *last_counted;
};

/* Parses --sort. Returns 0, or misuse that it has reported. */
int sort_order_parse(struct sort_order *order, const char *text);
bool sort_order_has(const struct sort_order *order, enum sort_key key);
/* The PROFILE_ keys that a profile needs for it. */
unsigned int sort_order_profile_keys(const struct sort_order *order);

/* A set of struct row, which it owns. Its keys compare by their values. */
GHashTable *rows_build(const struct profile_event *event, const struct sort_order *order);
/* The place in @entry's stack of the frame whose row it ends in. */
unsigned int row_leaf(const struct profile_entry *entry, const struct sort_order *order);
/* An order that is the same in every run, for rows that tie otherwise. */
int row_compare_values(const struct row *a, const struct row *b, const struct sort_order *order);

/* The keys' columns in a table of some rows. */
struct columns {
	const struct sort_order *order;
	int widths[NR_KEYS];
};

void columns_fit(struct columns *columns, const struct row *row);
/* Prints the values of @row, or the headings if it is NULL, and ends the line. */
void columns_print(const struct columns *columns, const struct row *row);
