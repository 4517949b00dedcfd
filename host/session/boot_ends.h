/* SPDX-License-Identifier: MIT */
/*
 * How each boot ended, from what the next boot's recorders found in pstore and asked the watchdogs.
 * Both may still show what an earlier boot has left, so only what is new counts.
 */
#pragma once

#include "host/session/kernel_dump.h"

/* What is known of one boot. */
struct boot {
	unsigned int first, last; /* the indexes of its recordings */

	/* Of the last of those. */
	u64 last_time, last_date;
	bool times_are_uptime, is_stopped;

	/* What it found when it began. */
	bool has_read_pstore;
	const char *flag_of; /* the watchdog that claimed a reset, or NULL */
	bool watchdog_ran;   /* known only if one did */

	/* What the next boot found. */
	const char *reset_by;	 /* a watchdog, or NULL */
	struct kernel_dump dump; /* its lines are NULL if there is none */
};

/* A panic in a boot of which the file has no recording. */
struct stray_panic {
	struct kernel_dump dump;
	unsigned int found_by; /* the index of a recording */
	u32 boot;	       /* the number of that recording's, from 1 */
	bool is_new;	       /* it came after the boot before that */
};

struct boot_ends {
	GArray *boots;	   /* of struct boot, oldest first */
	GArray *strays;	   /* of struct stray_panic */
	GHashTable *known; /* a set of fingerprints */
	u64 nr_lines;
	bool flag_is_sticky; /* it has outlasted a boot that no watchdog ended */
};

void boot_ends_init(struct boot_ends *ends);
/* Takes each recording in turn, oldest first. */
void boot_ends_add(struct boot_ends *ends, const struct session *session, bool starts_boot);
void boot_ends_clear(struct boot_ends *ends);

/* The boot that has the recording at @index. */
const struct boot *boot_of_recording(const struct boot_ends *ends, unsigned int index);

static inline bool boot_panicked(const struct boot *boot)
{
	return boot->dump.verdict == DUMP_PANIC;
}

/* "panic" or "watchdog", or NULL if there is no trace of either. */
const char *boot_bad_end(const struct boot *boot);
/* The panic's own words, or the watchdog's name; NULL if there are none. */
const char *boot_reason(const struct boot *boot);
