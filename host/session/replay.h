/* SPDX-License-Identifier: MIT */
/*
 * Replay: a session's records, in time order or as stored, while its tasks and mappings follow
 * along. A session can be replayed any number of times, each from a clean state.
 *
 * Damage appears in place, as a NOTE_LOSS with LOSS_DAMAGE. Whatever a callback is given lasts
 * until it returns, except names, frames and interned stacks, which last for good.
 */
#pragma once

#include "host/session/session.h"
#include "host/symbols/settings.h"

/* As a pid, tid or CPU: the record does not say. */
#define UNKNOWN_ID UINT32_MAX

/* A thread. It stays known after its exit, until its tid is used again. */
struct task {
	u32 pid, tid;
	const char *comm; /* printable and interned; ":TID" if it is not known */
	bool named;
};

/* A sample as the views count it. A leader's sample gives one for each member that advanced. */
struct hit {
	struct session *session;
	const struct record *record;
	const struct sample *sample; /* the record's */
	const struct event *event;
	const struct task *task; /* never NULL */
	u64 time;
	u32 cpu;
	u64 count;   /* the samples that it stands for: more than 1 after thinning */
	u64 period;  /* the events that it stands for: its weight in a profile */
	bool wanted; /* it passed the gate and the filters */
};

/* A callback returns 0 to go on, REPLAY_STOP to end early, or an error that it has reported. */
#define REPLAY_STOP 1

struct replay {
	/* Optional. Every record, samples too, unfiltered. Side-band has already been acted on. */
	int (*record)(void *context, const struct record *record);
	/* Optional. Follows the record's own call. */
	int (*hit)(void *context, const struct hit *hit);
	void *context;
	bool stream_order;  /* do not sort by time */
	bool unwanted_hits; /* also give those that the gate or a filter refused */
};

/* Returns 0 or a reported error. Long work shows progress if standard error is a terminal. */
int session_replay(struct session *session, const struct replay *replay);

/* --time --pid --tid --comm --cpu --event */
extern const struct option_entry filter_options[];
/* --switch-on --switch-off --show-on-off-events --max-events */
extern const struct option_entry gate_options[];

/* The tables that every view takes: OPTION_TABLES(own_options, VIEW_OPTIONS). */
#define VIEW_OPTIONS session_options, filter_options, gate_options, symbol_options

/* Whether any filter or gate option was given. */
bool filters_given(void);
/* The filters, for what is not a hit. A NULL @task or an UNKNOWN_ID @cpu is not tested. */
bool filter_admits(const struct session *session, u64 time, const struct task *task, u32 cpu);
/* The times that --time admits, both included: 0 and NEVER without it. */
void filter_time_range(const struct session *session, u64 *first, u64 *last);

/* The task as it is at this point of the replay, made up if it is new. @pid may be UNKNOWN_ID. */
const struct task *session_task(struct session *session, u32 pid, u32 tid);
/* Names a task from a tracepoint's payload, unless side-band records have named it. */
void session_suggest_comm(struct session *session, u32 tid, const char *comm, size_t size);
/* The path of a cgroup, or NULL. */
const char *session_cgroup(const struct session *session, u64 id);

/* The interned stack of plain frames: from the call chain and the stack copy, else just the IP. */
const struct stack *hit_stack(const struct hit *hit);
/* The same with addresses and lines, not interned: it lasts until the next call of either. */
const struct stack *hit_exact_stack(const struct hit *hit);

/* The function at @address, never NULL nor inlined. A NULL @task means the kernel. */
const struct frame *session_frame(struct session *session, const struct task *task, u64 address);

/* Copies the kernel's code at @address as far as TEXT_POKEs have told it. Returns how many bytes.
 */
size_t session_patched_text(const struct session *session, u64 address, u8 *bytes, size_t size);
