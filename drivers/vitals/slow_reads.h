/* SPDX-License-Identifier: MIT */
/*
 * Reads that may hang: free space, sensors, watched files and the I/O of a blocked process. They
 * run on a thread of their own. If one does not return, it keeps that thread and the others go on
 * with another. It is not asked again until it has answered, and that answer goes into the next
 * reading.
 *
 * Once SLOW_STUCK_MAX reads of one kind hang, the rest of that kind wait for them. That bounds the
 * threads, and a dead server cannot cost the readings of local disks.
 */
#pragma once

#include "core/vitals/vitals.h"
#include "os/worker.h"

#define SLOW_WAIT_MS   200
#define SLOW_STUCK_MAX 3
#define SLOW_PATH_SIZE 192
#define SLOW_READS_MAX (VITALS_WATCHES_MAX + 6 * VITALS_DEVICES_MAX)

enum slow_kind {
	SLOW_WATCH,
	SLOW_SENSOR,
	SLOW_LOCAL_FS,
	SLOW_REMOTE_FS,
	SLOW_PROCESS_IO,
	SLOW_KINDS,
};

struct slow_read {
	_Atomic int state;
	_Atomic u8 kind;
	bool wanted;	/* by this reading */
	bool answered;	/* after the last reading was taken */
	bool succeeded; /* if so, the results are in @numbers */
	u16 table;
	u32 id;
	/* The columns of VITALS_FS; bytes read and written; or a first number, in thousandths. */
	s64 numbers[4];
	char name[VITALS_NAME_SIZE];
	char path[SLOW_PATH_SIZE];
};

struct slow_thread {
	struct worker worker;
	struct slow_reads *reads;
};

struct slow_reads {
	_Atomic u32 nr;
	u32 nr_threads;
	bool cannot_start;
	struct slow_thread threads[SLOW_KINDS * SLOW_STUCK_MAX];
	struct slow_read reads[SLOW_READS_MAX];
};

/* Asks for @path to be read for @row. False if there is no room, or the path is too long. */
bool slow_reads_add(struct slow_reads *slow, enum slow_kind kind, const struct vitals_row *row,
		    const char *path);

/*
 * Gets @numbers, or NULL if there is no answer yet. A late answer may be followed by a new one for
 * the same row. Reads that failed are not passed on.
 */
typedef void slow_result_fn(void *context, struct vitals_row *row, const s64 *numbers);
/* Runs what was asked for since the last call. */
void slow_reads_run(struct slow_reads *slow, slow_result_fn *take, void *context);
