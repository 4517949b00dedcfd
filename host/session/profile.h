/* SPDX-License-Identifier: MIT */
/*
 * A profile: the occurrences of one or more recordings, summed by event and distinct stack. Its
 * memory grows with the distinct entries, not with the samples. It outlives the sessions that fed
 * it.
 */
#pragma once

#include "host/session/session_replay.h"
#include "host/session/tag_set.h"

/* What tells entries apart, besides the stack. The fields of other keys are zero. */
enum profile_key {
	PROFILE_COMM = 1 << 0,
	PROFILE_PID = 1 << 1,
	PROFILE_TID = 1 << 2,
	PROFILE_CPU = 1 << 3,
	PROFILE_CGROUP = 1 << 4,
	PROFILE_WEIGHT = 1 << 5,
	PROFILE_ADDRESS = 1 << 6, /* stacks keep their addresses and source lines */
	PROFILE_TAGS = 1 << 8,
};

struct profile_entry {
	const struct stack *stack;
	const char *comm;
	const char *cgroup;
	const struct tag_set *tags;
	u32 pid, tid, cpu;
	u32 weight[3]; /* as sample_weights() gives them */

	u64 samples, period; /* the sums of the occurrences' count and period */
	u64 weight_sum[3];
};

/* Events of the same name are one, across recordings too. */
struct profile_event {
	const char *name;
	bool nanoseconds; /* the unit of its periods; else they count events */
	bool weighted;	  /* its samples have weights */
	/* The most user frames that its chains have if the code lacks frame pointers, or 0. */
	u8 bare_depth;
	u64 samples, period;
	u64 kept, kept_in_logbook; /* the stored samples that stand for those */
	double squared_counts;
	unsigned int nr_recordings, last_recording; /* that have any; the last counts from 1 */
	GPtrArray *entries; /* of struct profile_entry, in order of first appearance */
	GHashTable *index;
};

struct profile {
	unsigned int keys;
	GPtrArray *events; /* of struct profile_event: those with occurrences, in the recordings'
			      order */
	unsigned int nr_recordings;
	u64 wall_time; /* of the first recording's first sample, or 0 */
	u64 duration;  /* summed over the recordings */
	u64 lost;
	bool has_logbook;
};

struct profile *profile_new(unsigned int keys);
void profile_free(struct profile *profile);

typedef struct profile profile_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(profile_t, profile_free)

/* Replays @session into @profile. Returns 0 or a reported error. */
int profile_add(struct profile *profile, struct session *session);
/* The same, as a session_fn. */
int profile_take(void *profile, struct session *session);
/* Adds the selected recordings of each of a subcommand's words. There must be at least one. */
int profile_add_files(struct profile *profile, int argc, char **argv);

/* For filling a profile in another way. An event that is made by name belongs to the profile. */
struct profile_event *profile_event_named(struct profile *profile, const char *name);
/* Notes how the stacks of @event were taken: as those of @described. */
void profile_event_learn(struct profile_event *event, const struct session *session,
			 const struct event *described);
struct profile_event *profile_event_new(const char *name);
void profile_event_free(struct profile_event *event);
/* An entry with the keys that the profile has: without a stack and sums, and with them. */
struct profile_entry profile_key_of_task(const struct profile *profile, const struct task *task,
					 u32 cpu);
struct profile_entry profile_entry_of(const struct profile *profile,
				      const struct occurrence *occurrence);
/* Adds the samples and the period of @more to the entry with its keys, and returns that. */
struct profile_entry *profile_event_add(struct profile_event *event,
					const struct profile_entry *more);
void profile_end_recording(struct profile *profile, const struct session *session, u64 duration);

/* The event of that interned @name, or NULL. */
struct profile_event *profile_find_event(const struct profile *profile, const char *name);
/* For views of one event: the first, and a word on stderr if there are more. NULL, reported. */
const struct profile_event *profile_main_event(const struct profile *profile);

/* A sample's latency and, with WEIGHT_STRUCT, its two further fields. */
void sample_weights(const struct record *record, u32 weight[3]);
