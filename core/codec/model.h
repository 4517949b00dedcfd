/* SPDX-License-Identifier: MIT */
/*
 * The model: what encoder and decoder both know of the records since the last restart, and the
 * functions that code each part of a record with it. docs/format.md describes the same steps, and
 * any change to them is a change of FORMAT_VERSION.
 *
 * Tables are indexed by hashes and overwritten without ceremony. A collision costs bits and never
 * correctness, since both sides make the same mistake.
 */
#pragma once

#include "core/codec/contexts.h"
#include "core/codec/hurried.h"
#include "core/codec/plan.h"
#include "core/codec/range.h"

#define NR_LANES    16
#define NR_THREADS  64
#define NR_BEATS    32
#define NR_COUNTERS 64

/* What a CPU did last. */
struct lane {
	u64 time;
	u64 task;      /* pid and tid */
	u32 tasks;     /* a hash of the last two */
	u32 topic;     /* of its last payload */
	u64 accounted; /* the time of its last ROLE_RUNTIME */
	u64 leads[2];  /* of the graph tracer's clock over the buffer's, at exits and entries */
	u8 stale[64];  /* the start of its last payload */
};

/* What a task did last. */
struct thread {
	u32 kind, kinds; /* hashes of its last record's kind, and of the last two */
	u32 leaf;	 /* of its last sample */
	u32 digest;	 /* of its last payload */
	u64 topic;	 /* its last ROLE_TOPIC */
	u32 depth;	 /* in the function graph */
};

/* The rhythm of one event on one CPU, or in one task if its samples name no CPU. */
struct beat {
	u64 time; /* when the last sample was due */
	u64 period;
	u32 interval; /* in 1/16 time units */
	u32 misses;
};

struct counter {
	u64 value, step;
	bool steady; /* its last two steps were alike */
};

#define NR_CANDIDATES 3

/* The values that were last seen under a key, the latest first. */
struct slot {
	u16 ids[NR_CANDIDATES]; /* in the dictionary; 0 for none */
	u8 check;
	u8 history; /* a bit for each use: whether the first was right */
};

#define NR_PLANS 256
#define NR_STEPS 1024
#define NR_CALLS 256
#define NR_PACES 2048

/* Where an event's plan lies among the steps. */
struct plan_place {
	u32 event; /* plus 1 */
	u32 first;
	u32 size; /* of the payload that its steps cover */
};

/* A function that a task is in. */
struct call {
	u64 function, time;
	u32 place; /* a hash of it and of the last call that it made */
	u32 path;  /* the same, with its caller and all its calls so far */
};

/* What RAW payloads need. */
struct traces {
	u32 nr_steps;
	struct plan_place plans[NR_PLANS];
	struct step steps[NR_STEPS];
	struct call calls[NR_CALLS];
};

#define SHADOW_SIZE (32 * KIB)
#define NR_HABITS   8192

/* What registers and copies of the user stack need. */
struct stacks {
	u64 regs[64];
	u8 shadow[SHADOW_SIZE];
	u8 habits[NR_HABITS]; /* for a place in a frame, the sorts of its last words */
};

/* A restart clears all of this, and the tables after it. */
struct model {
	odds_t more;
	u32 last_id; /* in the dictionary */
	u32 top_id;  /* the highest yet */
	u32 text_size, match, match_length;
	u32 cpu, cpus;
	u64 time;
	u64 id;
	u64 map_end;
	u32 pid;
	u64 notes[2];
	u32 name; /* the hash of the last one */
	struct lane lanes[NR_LANES];
	struct thread threads[NR_THREADS];
	struct beat beats[NR_BEATS];
	struct counter counters[NR_COUNTERS];
	u8 paces[NR_PACES]; /* the usual gap before a sort of record, as 8 times its logarithm */
	struct traces traces[HAS_RARE_FIELDS];
	struct stacks stacks[HAS_RARE_FIELDS];
};

struct codec {
	struct range_coder rc;
	unsigned int bits; /* model_bits */
	u32 time_unit;
	bool in_run;
	u32 work; /* in this run: see code_record() */

	/* Of the record in hand. */
	struct lane *lane;
	struct thread *thread;
	u32 event; /* a hash of its type and event */
	u64 ip;
	u64 nearest;	  /* the likeliest candidate for the last value */
	u32 next_kind[2]; /* what its thread's kinds and kind will be */
	u32 task;	  /* a hash of its task */

	/* The decoder's room for what a record points to. */
	struct layout layout;
	u8 *room;
	size_t room_used;
	u64 *chain_end;

	/* The tables, with their lengths in units of 1 << bits. */
	u64 *values;	    /* 1: the dictionary */
	u16 *index;	    /* 2: from a value's hash to its id, for the encoder alone */
	struct slot *slots; /* 1 */
	odds_t *trees;	    /* 2: for ids and letters */
	odds_t *odds;	    /* 2, and ODDS_WINDOW more: for all else */
	u8 *text;	    /* 2: the latest text */
	u16 *matches;	    /* 1/4: places in it, by the hash of what came before them */

	struct hurried hurried[HAS_RARE_FIELDS];
	struct model model;
};

/* Only the decoder writes to the record. */
#define STORE(c, place, value)                     \
	do {                                       \
		__typeof__(place) coded = (value); \
		if (decoding(&(c)->rc))            \
			(place) = coded;           \
	} while (0)

#define HASH_FACTOR 0x9e3779b1u

/* The high bits of a hash are the good ones. */
static HOT_INLINE u32 mix(u32 hash, u32 value)
{
	return ((hash << 13 | hash >> 19) ^ value) * HASH_FACTOR;
}

static HOT_INLINE u32 mix64(u32 hash, u64 value)
{
	return mix(mix(hash, value >> 32), value);
}

/* An index below @nr, a power of two. */
static ALWAYS_INLINE u32 pick(u32 hash, u32 nr)
{
	return (u64)hash * nr >> 32;
}

static inline unsigned int bit_length(u64 value)
{
	return value ? 64 - __builtin_clzll(value) : 0;
}

/* model.c */

/* Lays out the tables for c->bits, and clears them. */
void model_reset(struct codec *c);
/* Whether the run goes on with a record, and that record. Starts the run if need be. */
bool code_record(struct codec *c, struct record *record, bool more);
/* @value if it is at most @limit; else the decoder fails, and gets 0. */
u32 bounded(struct codec *c, u64 value, u32 limit);
/* Where the @size bytes of a field lie: at @at, or for the decoder in fresh room. */
void *field_room(struct codec *c, const void *at, u32 size);

/* number.c. A context is one of contexts.h, alone or mixed with whatever tells cases apart. */

#define ODDS_WINDOW 512

static HOT_INLINE odds_t *odds_of(struct codec *c, u32 context)
{
	return &c->odds[context * HASH_FACTOR >> (31 - c->bits)];
}

bool code_flag(struct codec *c, u32 context, bool flag);
u64 code_number(struct codec *c, u32 context, u64 value);
/* For a value that is likely to lie near @base. */
u64 code_delta(struct codec *c, u32 context, u64 base, u64 value);

/* value.c: for values that recur. */

#define NR_KEYS 3

struct hint {
	u32 context;
	u32 keys[NR_KEYS]; /* of the slots to try, the most telling first; a later 0 ends them */
};

/*
 * Codes @value if it has been seen before, and returns NULL. Else it returns a new entry of the
 * dictionary, which the caller fills once it has spelled the value out.
 */
u64 *code_known(struct codec *c, const struct hint *hint, u64 *value);
/* Spells a new value as itself or as its distance from @base, whichever is shorter. */
u64 code_value(struct codec *c, const struct hint *hint, u64 base, u64 value);
/* The same for a value that depends on nothing but @key. */
u64 code_keyed(struct codec *c, u32 context, u32 key, u64 value);
/* Spells a new value by its neighbourhood, which is likely to be known. */
u64 code_address(struct codec *c, const struct hint *hint, u64 base, u64 value);

/* text.c */

/* Bytes of no known shape. */
void code_text(struct codec *c, u8 *text, u32 size);
/* A string that is likely to recur whole, perhaps under @key. Returns its hash. */
u32 code_name(struct codec *c, u32 key, u8 *name, u32 size);

/* The parts of a record. */

void code_head(struct codec *c, struct record *record);
void code_ids(struct codec *c, struct record *record);
/* The time and period of a sample that comes at a steady rate. */
void code_beat(struct codec *c, struct record *record);
/* The time of any other record, whose distance from the one before depends on @context. */
void code_time(struct codec *c, struct record *record, u32 context);
void code_sample(struct codec *c, struct record *record);
/* Returns the innermost address, or 0. */
u64 code_chain(struct codec *c, struct words *chain, u16 misc);
u64 code_leaf(struct codec *c, u32 place, u64 caller, u64 ip);
void code_extended(struct codec *c, struct record *record);
void code_regs(struct codec *c, u32 context, u64 *abi, struct words *regs, u32 nr);
void code_stack(struct codec *c, struct sample *sample);
/* Codes the sample's time too, since the payload helps to predict it. */
void code_payload(struct codec *c, struct record *record);
void code_body(struct codec *c, struct record *record);
/* The size of @bytes, which depends on @key. Returns their place. */
void *code_size(struct codec *c, u32 key, struct bytes *bytes);
