/* SPDX-License-Identifier: MIT */
/* What a file holds as a whole: its recordings by date, and its incidents. */
#pragma once

#include "host/session/boot_ends.h"
#include "host/session/incident_list.h"
#include "host/session/tag_set.h"

/* Start it as zeros, and ask it for one input's recordings, oldest first. */
struct dating {
	unsigned int boot_end; /* the recordings before this index have been searched */
	u64 time, date;	       /* what was found there, or zeros */
};

/*
 * session_from_input(). A recording that ended before the device had learnt the time gets its dates
 * from a later one of the same boot.
 */
int session_open_dated(struct session **session, struct input *input, unsigned int index,
		       struct dating *dating, const struct watcher *watcher);

/* A recording. Dates are 0 where it has none. */
struct chapter {
	const char *boot_id; /* printable and interned, or NULL */
	const struct tag_set *tags;
	struct period times, dates;
	struct {
		struct period dates;
		u64 duration;
		bool is_present;
	} tiers[NR_TIERS];
	bool is_dated, is_complete;
};

struct chronicle {
	struct input *input;
	struct chapter *chapters; /* by index in the input */
	struct incidents incidents;
	struct boot_ends ends;
};

/*
 * Reads every recording of @input but that of @known, which may be NULL. Returns 0 or a reported
 * error. Call chronicle_clear() either way.
 */
int chronicle_read(struct chronicle *chronicle, struct input *input, const struct session *known);
/* The same in steps, for a caller that opens each recording itself, oldest first. */
void chronicle_init(struct chronicle *chronicle, struct input *input);
void chronicle_add(struct chronicle *chronicle, const struct session *session);
void chronicle_clear(struct chronicle *chronicle);

extern const char *const tier_names[NR_TIERS];

/* A tier, through all recordings. */
struct tier_sum {
	struct period dates;
	u64 duration, bytes;
	u32 oldest; /* the number of a recording; 0 if the tier is empty */
};

struct tier_sum chronicle_sum_tier(const struct chronicle *chronicle, enum tier tier);
/* Whether the recording at @index is the first of its boot. */
bool chronicle_starts_boot(const struct chronicle *chronicle, size_t index);
/*
 * "stopped", "cut", or "running" for the newest if it has no clean end. The last recording of a
 * boot may also have "panic" or "watchdog".
 */
const char *chronicle_end_of(const struct chronicle *chronicle, size_t index);
