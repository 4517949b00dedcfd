/* SPDX-License-Identifier: MIT */
/*
 * The model: what encoder and decoder both know of the records since the last restart.
 * docs/format.md gives the same steps, and any change to them is a change of FORMAT_VERSION.
 *
 * Tables are indexed by hashes and overwritten without ceremony. A collision costs bits and never
 * correctness, since both sides make the same mistake.
 */
#pragma once

#include "core/codec/contexts.h"
#include "core/codec/fast_run.h"
#include "core/codec/field_plan.h"
#include "core/codec/predictors.h"
#include "core/codec/range.h"

#define NR_CPU_STATES 16
#define NR_THREADS    64
#define NR_TIMERS     32
#define NR_COUNTERS   64
#define NR_GAPS	      1024

/* What a CPU did last. */
struct cpu_state {
	u64 time;
	u64 task;	    /* the last one, or the one that a switch has announced */
	u32 tasks;	    /* a hash of the last two */
	u32 topic;	    /* of its last record */
	u32 next, followed; /* the CPU that usually follows it, and the one that did last */
	u64 accounted;	    /* the time of its last ROLE_RUNTIME */
	u64 leads[2]; /* of the graph tracer's clock over the buffer's, at exits and entries */
};

/* What a task did last. */
struct thread {
	u32 topic, topics; /* of its last record, and a hash of the last two */
	u32 leaf;	   /* a hash of where its last sample was */
	u64 selector;	   /* its last ROLE_SELECTOR */
	u32 depth;	   /* in the function graph */
	u16 sections[2];   /* in its last call chains, from user space and from the kernel */
};

/* What has been declared of an event. */
struct event_state {
	struct layout layout;
	bool has_layout, has_plan;
	u16 first_step;
	u32 size;    /* of its last payload */
	u64 ip;	     /* likewise */
	u32 planned; /* the size of the payload that its steps cover */
};

/* The last two values that came under a key. */
struct slot {
	u64 values[2];
	u32 key;
	u32 history;
};

#define NR_HISTORIES 8

/* Recent values, of which those that recur move towards the front. */
struct list {
	u64 *values; /* a circle, from @front downwards */
	u16 *index;  /* the encoder's: from a value's hash to its place, or to any other */
	u32 mask, front, nr;
	u8 index_shift;
	u8 zero_bits; /* how many of the lowest two bits have been 0 in every value */
	u8 history;
};

#define NR_STEPS 1024
#define NR_CALLS 256
#define NR_COMMS 64

/* A function that a task is in. */
struct call {
	u64 function, time;
	u32 place; /* a hash of it and of the last call that it made */
	u32 path;  /* the same, with its caller and all its calls so far */
};

/* What RAW payloads need. */
struct traces {
	u32 nr_steps;
	struct step steps[NR_STEPS];
	struct call calls[NR_CALLS];
	u8 comms[NR_COMMS][COMM_SIZE]; /* by a hash of the pid */
};

#define SHADOW_SIZE (32 * KIB)
#define NR_SPOTS    8192
#define ZEROS_MAX   8

/* What registers and copies of the user stack need. */
struct stacks {
	u64 regs[64];
	u8 shadow[SHADOW_SIZE];
	/* For a place in a frame, the sorts of its last two changes, and 1 + its last skip. */
	u8 sort_history[NR_SPOTS], skip_history[NR_SPOTS];
};

#define MATCH_LENGTH_MAX 15

struct text_state {
	u32 size, match, match_length;
	odds_t matches[MATCH_LENGTH_MAX + 1];
	odds_t halves[17][16]; /* a low half after each high one, and the high one */
};

#define NR_SYMBOLS 15

/* How often each symbol has come. Several share a word, so that one addition counts a symbol. */
union cdf {
	u8 from[NR_SYMBOLS + 1]; /* this symbol and all higher ones */
	unsigned long words[(NR_SYMBOLS + 1) / sizeof(long)];
};

#define NR_STREAKS 256

struct cdfs {
	union cdf streaks[NR_STREAKS];
	union cdf outcomes[NR_CONTEXTS][NR_HISTORIES];
	union cdf ranks[NR_CONTEXTS], near_ranks[2][LIST_CALLERS + 1];
	union cdf numbers[NR_NUMBER_CONTEXTS][64 / (NR_SYMBOLS - 1) + 1];
	union cdf registers[HAS_RARE_FIELDS * 64], stack_words[HAS_RARE_FIELDS * 16 * 3];
	union cdf skips[HAS_RARE_FIELDS * (NR_SYMBOLS + 1) * (ZEROS_MAX + 1)];
};

/* A restart clears all of this. */
struct model {
	u32 cpu;
	u32 nr_nodes;
	u32 topic;     /* a hash of what the record is, as far as that is known */
	u32 other_pid; /* the last that was not the task's own */
	u32 mapping;   /* a hash of the last mapping */
	u64 time;
	u64 id;
	u64 map_end;
	u64 notes[2];
	bool has_stacks;
	struct cdfs cdfs;
	struct list lists[NR_LISTS];
	struct text_state text;
	struct cpu_state cpu_states[NR_CPU_STATES];
	struct thread threads[NR_THREADS];
	struct sample_timer timers[NR_TIMERS];
	u32 gaps[NR_GAPS]; /* the usual time before a sort of record */
	struct counter counters[HAS_RARE_FIELDS * NR_COUNTERS];
	struct traces traces[HAS_RARE_FIELDS];
};

/* Guesses that were right, in a row. */
struct streak {
	u32 key;
	u32 length; /* so far; for the decoder, still to come */
	bool ends_wrong;
};

struct codec {
	struct range_coder rc;
	struct streak streak;
	unsigned int bits; /* model_bits */
	u32 time_unit;
	bool in_run;
	u32 work; /* in this run: see code_record() */

	/* Of the record in hand. */
	struct cpu_state *cpu_state;
	struct thread *thread;
	struct event_state *event_state;
	u32 fields;
	u32 event; /* a hash of its type and event */
	u32 task;  /* a hash of its task */
	u32 place; /* a hash of its event and its CPU, or its task if it names no CPU */
	u32 tid;
	u32 topics; /* what its thread's will be */
	u64 ip;	    /* or 0 if it has none */
	u64 word;   /* in a name, the one before */

	/* The decoder's room for what a record points to. */
	u8 *room;
	size_t room_used;
	u64 *chain_end;

	/* The tables whose lengths depend on @bits. */
	u32 slot_shift, event_mask;
	struct slot *slots, *backoff_slots;
	struct event_state *event_states;
	u64 *node_entries; /* the tree of callers: see call_chain.c */
	u16 *node_parents, *node_index;
	odds_t *halves; /* of a byte, by the byte before */
	u8 *text;	/* the latest text */
	u16 *matches;	/* places in it, by the hash of what came before them */

	/* Constants: what each symbol adds to a cdf, and 1 over the weight of each total. */
	union cdf steps[NR_SYMBOLS];
	u32 inverses[UINT8_MAX + 1];

	struct fast_run fast[HAS_RARE_FIELDS];
	struct stacks stacks[HAS_RARE_FIELDS]; /* cleared at their first use after a restart */
	struct model model;
};

/* Only the decoder writes to the record. */
#define STORE(c, place, value)                     \
	do {                                       \
		__typeof__(place) coded = (value); \
		if (decoding(&(c)->rc))            \
			(place) = coded;           \
	} while (0)

/* Whether the run goes on with a record, and that record. Starts the run if need be. */
bool code_record(struct codec *c, struct record *record, bool more);

/* @value if it is at most @limit; else the decoder fails, and gets 0. */
static ALWAYS_INLINE u32 bounded(struct codec *c, u64 value, u32 limit)
{
	if (!decoding(&c->rc) || value <= limit)
		return value;
	c->rc.failed = true;
	return 0;
}

/* Where the @size bytes of a field lie: at @at, or for the decoder in fresh room. */
void *field_room(struct codec *c, const void *at, u32 size);
