/* SPDX-License-Identifier: MIT */
/*
 * The ends of processes, summed into few notes. A device may run a grep that fails each second for
 * years. So the ends of one program with one status are counted, and noted ever more seldom. No end
 * is left out of the counts.
 */
#pragma once

#include "core/loop/loop.h"

/* For each of the two ranks. Further programs are counted together, with no name. */
#define EXIT_PROGRAMS 32
/* A process that its parent starts within this time of its namesake's end is a restart. */
#define EXIT_RESTART_GAP (31 * NSEC_PER_SEC)

struct process_exit {
	u32 pid, ppid;
	u32 status; /* as wait() gives it */
	char comm[COMM_SIZE];
	u64 lifetime;
	u64 time; /* monotonic */
};

/* The data of a NOTE_EXITS. The ids and the parent are those of the last process. */
struct exits_note {
	u32 pid, ppid;
	u32 in_a_row;	       /* the most ends of any status with only restarts between them */
	u32 flags;	       /* EXITS_ */
	u32 first_ms, last_ms; /* how long before the note's time they ended */
	u64 lifetime_ms;       /* of all together */
	char comm[COMM_SIZE], parent[COMM_SIZE];
};

/* Such as a short job that fails. A logbook that is short of room drops these first. */
#define EXITS_MINOR 1u

struct exit_count {
	struct process_exit last; /* its time is 0 while this is free */
	u64 since, first, due_at; /* the first end of all; the first that is not noted yet */
	u64 count, lifetime;	  /* of those that are not noted yet */
	u32 in_a_row, most_in_a_row, nr_notes;
};

struct exit_tally {
	/* The owner sets these, and zeroes the rest. */
	struct loop *loop;
	void (*read_comm)(u32 pid, char comm[COMM_SIZE]);

	/* The notable, and then the minor. The last of each is for those that found no room. */
	struct exit_count counts[2][EXIT_PROGRAMS + 1];
	u64 due_at;
};

void exit_tally_add(struct exit_tally *tally, const struct process_exit *exit);
/* Delivers the notes that are due, and has the loop wake for the next. */
void exit_tally_tick(struct exit_tally *tally);
/* Delivers all that is not noted yet. */
void exit_tally_flush(struct exit_tally *tally);
