/* SPDX-License-Identifier: MIT */
/*
 * A recorder: codes one stream of records for a writer. It cuts the stream into segments and
 * restarts, has the describers repeat in each segment what that segment's own records need, and
 * thins or drops what the writer has no room for, counting it.
 */
#pragma once

#include "core/codec/codec.h"
#include "core/loop/loop.h"
#include "core/recorder/described.h"
#include "core/recorder/describer.h"
#include "core/recorder/history.h"
#include "core/task/scrub_chain.h"

#define SAMPLE_KIND_BITS 5

struct scrubber;

/* Samples of one event, thread and misc. */
struct sample_kind {
	u64 key;
	u32 epoch;	/* the rest holds until the described set or the task table forgets */
	u32 describers; /* a bit for each that still has to see them */
};

struct recorder {
	/* The owner sets these and the storage of @described, and zeroes the rest. */
	struct loop *loop;
	struct writer *writer;
	struct history *history;		   /* or NULL */
	const struct describer *const *describers; /* at most 32, then NULL */
	struct scrubber *scrubber;		   /* for samples that copy the stack */
	void *codec_memory;
	unsigned int model_bits;
	enum block_tier tier;
	u64 time_resolution; /* nanoseconds, or 0 */
	/* If not 0, bounds on a segment that are tighter than the sink's. */
	u64 max_segment_time;
	u32 max_segment_bytes;

	/* It keeps one profiling sample in this many, at most. The owner may change it; 0 is 1. */
	u32 thinning;
	u64 samples, thinned;
	u64 lost; /* records that the kernel or the recorder has dropped */
	u32 nr_restarts;

	struct codec *codec;
	bool bypasses_history, needs_segment, is_closing;
	u32 segment_bytes, restart_bytes;
	u64 bytes;
	u64 segment_deadline;
	u32 weight, phase; /* as the last NOTE_THINNING said; and who is kept next */
	u32 nr_doubts;
	u64 unreported[NR_LOSS_CAUSES];
	u32 nr_segments;
	u64 segment_starts[IS_ENABLED(CONFIG_LOGBOOK) ? WRITER_SEGMENTS : 1];
	u32 sample_describers; /* a bit for each that has describe_sample() */
	struct sample_kind kinds[1 << SAMPLE_KIND_BITS];
	struct described described;
	struct scrubbed_chain scrubbed[IS_ENABLED(CONFIG_SCRUB_CHAINS)];
};

static inline bool recorder_is_logbook(const struct recorder *recorder)
{
	return IS_ENABLED(CONFIG_LOGBOOK) && recorder->tier == BLOCK_LOGBOOK;
}

static HOT_INLINE void recorder_round_time(const struct recorder *recorder, struct record *record)
{
	if (IS_ENABLED(CONFIG_THINNING) && recorder->time_resolution)
		record->sample.time -= record->sample.time % recorder->time_resolution;
}

#define call_describers(recorder, hook, ...)                                              \
	for (const struct describer *const *each = (recorder)->describers; *each; each++) \
		if ((*each)->hook)                                                        \
	(*each)->hook(recorder, ##__VA_ARGS__)

/* Starts the first segment. The writer is open. */
void recorder_begin(struct recorder *recorder);
/* A record of the loop. It may scrub it, and round its time. */
void recorder_put(struct recorder *recorder, struct record *record);
/*
 * In a storm, a source may try this in place of loop_deliver(): see encoder_repeat(). It holds only
 * within one fast run, so the segment has the sample's event and task, and the writer had room.
 * What the payload needs is for the caller to describe first.
 */
static HOT_INLINE bool recorder_repeat(struct recorder *recorder, struct record *sample)
{
	recorder_round_time(recorder, sample);
	if (!encoder_repeat(recorder->codec, sample))
		return false;
	recorder->samples++;
	return true;
}

/* Starts the segment or the restart that is due, as recorder_put() does before a record. */
void recorder_prepare(struct recorder *recorder);
/* A record that belongs to the segment as it is. See also emit.h. */
void recorder_add(struct recorder *recorder, struct record *record);
/* Gives the writer or the history all that it has. */
void recorder_flush(struct recorder *recorder);
/* Flushes, with the last counts of losses and the note of a clean end. It waits for room. */
void recorder_end(struct recorder *recorder);

/* Ends the segment here and now, and starts one that suits the writer's traits as they are. */
void recorder_cut(struct recorder *recorder);
/* The same. With @on, the new segment goes to the writer, past all that the history holds. */
void recorder_bypass_history(struct recorder *recorder, bool on);
/* How many segments back, from 0, the one lies that holds the monotonic @time. */
u32 recorder_segments_since(const struct recorder *recorder, u64 time);
/* Flushes, and sends @order after that. */
void recorder_order(struct recorder *recorder, struct incident_order order);

/* The recording will say so, once there is room for that. */
void recorder_count_loss(struct recorder *recorder, enum loss_cause cause, u64 count);
/* All that it has coded, with the headers of its blocks. */
u64 recorder_bytes(const struct recorder *recorder);
