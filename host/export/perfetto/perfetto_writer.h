/* SPDX-License-Identifier: MIT */
/*
 * What the files of this folder share. Packets are written as the replay yields them, and Perfetto
 * sorts them by time; those of one time keep their order. All times given here are the session's.
 */
#pragma once

#include <stdio.h>

#include "host/export/perfetto/perfetto_fields.h"
#include "host/export/protobuf.h"
#include "host/tracks/track_stream.h"

/* Perfetto refuses a trace with more. */
#define PERFETTO_CPUS 1024
/* Of all packets but samples, which have a sequence for each event. */
#define MAIN_SEQUENCE 1

/* What tracks belong to: a thread, a process, a CPU or the whole trace. */
struct owner {
	u64 uuid; /* of its own track; 0 for the whole trace */
	u32 id, pid;
	const char *name; /* of a thread or process */
	u64 named_at;
	struct slices *slices[NR_TRACK_KINDS]; /* or NULL */
	GArray *kept_rows;		       /* the tracks of spans from the logbook; or NULL */
	GHashTable *counters;		       /* a name to its track's uuid; or NULL */
	struct schedule *schedule;	       /* of a thread or CPU; or NULL */
};

struct perfetto {
	FILE *out;
	GByteArray *packet;
	size_t packet_start;
	u64 nr_packets, last_uuid;

	struct session *session;
	u64 shift; /* from its times to the trace's */

	struct owner whole;
	GHashTable *threads, *processes, *cpus; /* of struct owner, by number */
	GHashTable *profiles;			/* by the name of the event */
	struct vitals_tracks *vitals;		/* of the session, or NULL */
};

/* perfetto_packet.c */

/* Starts perfetto->packet anew, and returns it. Without a @time, give NEVER. */
GByteArray *packet_begin(struct perfetto *perfetto, u32 sequence, u64 time);
/* Writes it, or adds it to @held unless that is NULL. */
void packet_end(struct perfetto *perfetto, GByteArray *held);
/* These start a packet, and a message in it. Give what they return to packet_close(). */
size_t packet_open_track(struct perfetto *perfetto, u64 time, u64 uuid, u64 parent);
size_t packet_open_event(struct perfetto *perfetto, u64 time, u64 uuid, enum track_event_type type);
void packet_close(struct perfetto *perfetto, size_t message, GByteArray *held);

/* perfetto_owners.c: each describes its owner if that is new, or a thread with a new name. */

GHashTable *owner_table_new(void);
struct owner *owner_of_thread(struct perfetto *perfetto, const struct task *task, u64 time);
/* A NULL @name leaves it as it is, or takes the session's. */
struct owner *owner_of_process(struct perfetto *perfetto, u32 pid, const char *name, u64 time);
/* It has a track only from its first span on. */
struct owner *owner_of_cpu(struct perfetto *perfetto, u32 cpu);
struct owner *owner_of_group(struct perfetto *perfetto, const struct track_group *group, u64 time);
/* What has this tid after @time is another thread. */
void owners_end_thread(struct perfetto *perfetto, u32 tid, u64 time);
void owners_end_all_threads(struct perfetto *perfetto, u64 time);
/* Writes all that any owner holds back, at the end of a session. */
void owners_flush(struct perfetto *perfetto);
void owner_clear(struct owner *owner);

/* perfetto_slices.c */

void slices_put(struct perfetto *perfetto, struct owner *owner, enum track_kind kind,
		struct span span);
void slices_put_kept(struct perfetto *perfetto, struct owner *thread, const struct span *span);
/* Follows a thread's new name. */
void slices_describe(struct perfetto *perfetto, const struct owner *owner, enum track_kind kind);
void slices_flush(struct perfetto *perfetto, struct slices *slices);
void slices_free(struct slices *slices);

/* perfetto_switches.c */

/* Returns false for an interval whose CPU is not known, which no switch can stand for. */
bool switches_put(struct perfetto *perfetto, const struct sched_interval *interval);
/* Writes what waits for more of a thread or CPU, and frees its schedule. */
void switches_flush(struct perfetto *perfetto, struct owner *owner);
void switches_put_free(struct perfetto *perfetto, const struct owner *thread, u64 time);

/* perfetto_samples.c */

GHashTable *profile_table_new(void);
/* Returns false unless it is a sample of a profile. */
bool samples_put(struct perfetto *perfetto, const struct occurrence *occurrence);

/* perfetto_counters.c */

void counters_put_value(struct perfetto *perfetto, const struct app_value *value);
void counters_put_vitals(struct perfetto *perfetto, const struct record *record);
void vitals_tracks_free(struct vitals_tracks *vitals);
