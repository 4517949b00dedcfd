/* SPDX-License-Identifier: MIT */
/*
 * A profile: the hits of one or more recordings, summed by event and distinct stack. Its memory
 * grows with the distinct entries, not with the samples. It outlives the sessions that fed it.
 */
#pragma once

#include "host/session/replay.h"

/* What tells entries apart, besides the stack. The fields of other keys are zero. */
enum profile_key {
	PROFILE_COMM = 1 << 0,
	PROFILE_PID = 1 << 1,
	PROFILE_TID = 1 << 2,
	PROFILE_CPU = 1 << 3,
	PROFILE_CGROUP = 1 << 4,
	PROFILE_WEIGHT = 1 << 5,
	PROFILE_ADDRESS = 1 << 6, /* stacks keep their addresses and source lines */
};

struct profile_entry {
	const struct stack *stack;
	const char *comm;
	const char *cgroup;
	u32 pid, tid, cpu;
	u32 weight[3]; /* as sample_weights() gives them */

	u64 samples, period; /* the sums of the hits' count and period */
	u64 weight_sum[3];
};

/* Events of the same name are one, across recordings too. */
struct profile_event {
	const char *name;
	bool nanoseconds; /* the unit of its periods; else they count events */
	bool weighted;	  /* its samples have weights */
	u64 samples, period;
	GPtrArray *entries; /* of struct profile_entry, in order of first appearance */
	GHashTable *index;
};

struct profile {
	unsigned int keys;
	GPtrArray *events; /* of struct profile_event: those with hits, in the recordings' order */
	unsigned int nr_recordings;
	u64 wall_time; /* of the first recording's first sample, or 0 */
	u64 duration;  /* summed over the recordings */
	u64 lost;
	bool thinned; /* some samples stand for several */
};

struct profile *profile_new(unsigned int keys);
void profile_free(struct profile *profile);

typedef struct profile profile_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(profile_t, profile_free)

/* Replays @session into @profile. Returns 0 or a reported error. */
int profile_add(struct profile *profile, struct session *session);
/* Opens, adds and closes each of a subcommand's words in turn. There must be at least one. */
int profile_add_files(struct profile *profile, int argc, char **argv);

/* The event of that interned @name, or NULL. */
struct profile_event *profile_find_event(const struct profile *profile, const char *name);
/* For views of one event: the first, and a word on stderr if there are more. NULL, reported. */
const struct profile_event *profile_main_event(const struct profile *profile);

/* A sample's latency and, with WEIGHT_STRUCT, its two further fields. */
void sample_weights(const struct record *record, u32 weight[3]);
