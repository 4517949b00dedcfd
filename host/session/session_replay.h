/* SPDX-License-Identifier: MIT */
/*
 * Replay: a session's records, in time order or as stored, while its tasks and mappings follow
 * along. A session can be replayed any number of times, each from a clean state.
 *
 * It gives the detail where there is some, and the logbook elsewhere, and nothing twice. Where the
 * detail begins or ends there is a NOTE_LOSS with LOSS_TIER_CHANGE.
 *
 * Damage appears in place, as a NOTE_LOSS with LOSS_DAMAGE. Whatever a callback is given lasts
 * until it returns, except names, frames and interned stacks, which last for good.
 */
#pragma once

#include "host/session/selection.h"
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
struct occurrence {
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
	bool gated;  /* the gate, --max-events or --event refused it, whatever its task and CPU */
};

/* A callback returns 0 to go on, REPLAY_STOP to end early, or an error that it has reported. */
#define REPLAY_STOP 1

struct replay {
	/* Optional. Every record, samples too, unfiltered. Side-band has already been acted on. */
	int (*record)(void *context, const struct record *record);
	/* Optional. Follows the record's own call. */
	int (*occurrence)(void *context, const struct occurrence *occurrence);
	void *context;
	bool stream_order;	   /* all as it is stored: the detail, then the logbook */
	bool repeats;		   /* also give the logbook's side-band where there is detail */
	bool unwanted_occurrences; /* also give those that the gate or a filter refused */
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
/* Whether --time was; whether --pid, --tid or --comm was. */
bool filter_has_time(void);
bool filter_has_tasks(void);
/* The filters, for what is not an occurrence. A NULL @task or an UNKNOWN_ID @cpu is not tested. */
bool filter_admits(const struct session *session, u64 time, const struct task *task, u32 cpu);
/* The times that --time and the period admit, both included: 0 and NEVER without either. */
void filter_time_range(const struct session *session, u64 *first, u64 *last);

/* The body of @record if it is the birth of a task, and no FORK for one that was found running. */
static inline const struct task_body *record_fork(const struct record *record)
{
	bool is_birth = record->type == PERF_RECORD_FORK &&
			!(record->misc & PERF_RECORD_MISC_FORK_EXEC);

	return is_birth && record->body.size >= sizeof(struct task_body) ?
		       (const void *)record->body.at :
		       NULL;
}

/* The task as it is at this point of the replay, made up if it is new. @pid may be UNKNOWN_ID. */
const struct task *session_task(struct session *session, u32 pid, u32 tid);
/* Names a task from a tracepoint's payload, unless side-band records have named it. */
void session_suggest_comm(struct session *session, u32 tid, const char *comm, size_t size);
/* The path of a cgroup, or NULL. */
const char *session_cgroup(const struct session *session, u64 id);

/* The interned stack of plain frames: from the call chain and the stack copy, else just the IP. */
const struct stack *occurrence_stack(const struct occurrence *occurrence);
/* The same with addresses and lines, not interned: it lasts until the next call of either. */
const struct stack *occurrence_exact_stack(const struct occurrence *occurrence);

/* The function at @address, never NULL nor inlined. A NULL @task means the kernel. */
const struct frame *session_frame(struct session *session, const struct task *task, u64 address);

/* Sets the image of a @mapping that process @pid has of @path. @build_id may be NULL. */
void session_find_image(struct session *session, u32 pid, struct mapping *mapping, const char *path,
			const char *build_id);

/* The name of the kernel function at @address, else the address. It is interned. */
const char *session_kernel_function(struct session *session, u64 address);

/*
 * Copies the kernel's code at @address as far as TEXT_POKEs have given it. Returns how many bytes.
 */
size_t session_patched_text(const struct session *session, u64 address, u8 *bytes, size_t size);
