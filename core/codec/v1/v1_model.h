/* SPDX-License-Identifier: MIT */
/*
 * The model of version 1. Everything is a binary decision, whose odds are found by a hash of its
 * context. On bad input the decoder sets @failed and goes on with values that are in bounds.
 */
#pragma once

#include "core/codec/field_plan.h"
#include "core/codec/predictors.h"
#include "core/codec/range.h"
#include "core/codec/v1/v1_decoder.h"

enum {
	V1_CPU = 1,
	V1_TASK,
	V1_KIND,
	V1_SHAPE,
	V1_ID,
	V1_TIME,
	V1_TIME_REST,
	V1_TIMER,
	V1_PERIOD,
	V1_SIZE,
	V1_NAME,
	V1_MATCH,
	V1_LETTER,
	V1_BODY,
	V1_MAP,
	V1_PID,
	V1_NOTE,
	V1_TASK_TIME,
	V1_CHAIN,
	V1_FRAME,
	V1_LEAF,
	V1_IP,
	V1_WORD,
	V1_READ,
	V1_BRANCH,
	V1_USER_REGS,
	V1_INTR_REGS,
	V1_STACK,
	V1_STACK_SIZE,
	V1_STACK_WORD,
	V1_STACK_LOCAL,
	V1_PLAN,
	V1_COMMON,
	V1_SELECTOR,
	V1_OWN_PID,
	V1_OTHER_PID,
	V1_RUNTIME,
	V1_GAP,
	V1_FIELD,
	V1_DEPTH,
	V1_CALLEE,
	V1_RETURNER,
	V1_STAMP,
};

/* One of several cases of a context, and the step that follows a context's own. */
#define CASE(context, n) ((context) + ((u32)(n) << 8))
#define THEN(context)	 ((context) + 64)

#define V1_ENTRIES_MAX (1 << 15)

struct v1_cpu {
	u64 time, task, accounted, leads[2];
	u32 tasks, selector;
	u8 stale[64]; /* the start of its last payload */
};

struct v1_thread {
	u32 kind, kinds, leaf, digest, depth;
	u64 selector;
};

/* The values that were last seen under a key, by their ids in the dictionary. */
struct v1_slot {
	u16 ids[3];
	u8 check, history;
};

struct v1_plan {
	u32 event; /* plus 1 */
	u32 first, size;
};

struct v1_call {
	u64 function, time;
	u32 place, path;
};

/* A restart clears this. */
struct v1_state {
	odds_t more;
	u32 last_id, top_id;
	u32 text_size, match, match_length;
	u32 cpu, cpus, pid, name, nr_steps;
	u64 time, id, map_end, notes[2];
	struct v1_cpu cpu_states[16];
	struct v1_thread threads[64];
	struct sample_timer timers[32];
	struct counter counters[64];
	u8 paces[2048];
	struct v1_plan plans[256];
	struct step steps[1024];
	struct v1_call calls[256];
	u64 regs[64];
	u8 shadow[32 * KIB], sort_history[8192];
};

struct v1 {
	struct bytes run;
	u32 range, code, nr_bytes;
	bool failed, in_run, restarts;
	u32 bits, time_unit, work;

	/* Of the record in hand. */
	struct v1_cpu *cpu;
	struct v1_thread *thread;
	u32 event, task, next_kind[2];
	u64 ip, nearest;
	struct layout layout;
	size_t room_used;
	u64 room[2 * RECORD_MAX / sizeof(u64)], chain[RECORD_MAX / sizeof(u64)], past_chain[2];

	struct v1_state state;
	/* A restart clears as much of each as its size of model uses. */
	u64 values[V1_ENTRIES_MAX];
	struct v1_slot slots[V1_ENTRIES_MAX];
	odds_t trees[2 * V1_ENTRIES_MAX], odds[2 * V1_ENTRIES_MAX + 512];
	u8 text[2 * V1_ENTRIES_MAX];
	u16 matches[V1_ENTRIES_MAX / 4];
};

/* v1_range.c */

void v1_range_start(struct v1 *d);
u32 v1_bounded(struct v1 *d, u64 value, u32 limit);
odds_t *v1_odds(struct v1 *d, u32 context);
bool v1_bit(struct v1 *d, odds_t *odds);
u64 v1_raw(struct v1 *d, u32 nr);
u32 v1_tree(struct v1 *d, odds_t *tree, u32 nr);
bool v1_flag(struct v1 *d, u32 context);
u64 v1_number(struct v1 *d, u32 context);
u64 v1_delta(struct v1 *d, u32 context, u64 base);

/* v1_values.c */

struct v1_hint {
	u32 context;
	u32 keys[3]; /* of the slots to try; a later 0 ends them */
};

/* Sets @value, or returns a new entry of the dictionary for the caller to fill. */
u64 *v1_known(struct v1 *d, const struct v1_hint *hint, u64 *value);
u64 v1_value(struct v1 *d, const struct v1_hint *hint, u64 base);
u64 v1_keyed(struct v1 *d, u32 context, u32 key);
u64 v1_address(struct v1 *d, const struct v1_hint *hint, u64 base);
void v1_text(struct v1 *d, u8 *text, u32 size);
/* Returns a hash. */
u32 v1_words(struct v1 *d, u32 key, u8 *name, u32 size, bool is_big);

static inline u32 v1_name(struct v1 *d, u32 key, void *name, u32 size)
{
	return v1_words(d, key, name, size, false);
}

/* The parts of a record. */

void *v1_room(struct v1 *d, u32 size);
u8 *v1_sized(struct v1 *d, u32 key, struct bytes *bytes);
void v1_time(struct v1 *d, struct record *record, u32 context);
void v1_periodic_time(struct v1 *d, struct record *record);
void v1_sample(struct v1 *d, struct record *record);
void v1_regs(struct v1 *d, u32 context, u64 *abi, struct words *regs, u32 nr);
void v1_stack(struct v1 *d, struct sample *sample);
void v1_payload(struct v1 *d, struct record *record);
void v1_body(struct v1 *d, struct record *record);
