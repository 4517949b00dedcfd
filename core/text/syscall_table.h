/* SPDX-License-Identifier: MIT */
/*
 * The system calls of one kernel: their names in each ABI, which of them the user wants, and how to
 * read them out of the two raw_syscalls tracepoints.
 */
#pragma once

#include "arch/syscalls.h"
#include "core/text/argument_copies.h"
#include "core/text/event_text.h"
#include "core/text/printer.h"

#define CALL_ENTER_EVENT "raw_syscalls:sys_enter"
#define CALL_EXIT_EVENT	 "raw_syscalls:sys_exit"
/* Followed by its name, the event of one call. */
#define CALL_OWN_EVENT "syscalls:sys_enter_"
/* The NOTE_FILE with a call's signature is this, followed by the call's name. */
#define SIGNATURE_FILE "syscall/"

#define CALL_ARGUMENTS	 6
#define CALL_QUICK_RANGE 512

struct call {
	const char *name;    /* NULL for the one that stands for all unknown numbers */
	const char *letters; /* argument_text.c's, once it has looked them up */
	bool selected;

	/* For the summary. Times are of the calls whose entry was seen. */
	u64 count, errors, timed;
	u64 total_time, min_time, max_time;
};

struct calls {
	const struct arch_abi *kernel; /* or NULL */
	const struct syscall_table *table;
	const struct event *enter, *exit; /* both NULL if calls are not traced */
	const struct tracepoint_field *enter_number, *arguments, *exit_number, *result;
	bool has_selection;
	u16 quick[2][CALL_QUICK_RANGE];
	struct call all[1 + SYSCALLS_MAX]; /* the unknown one, then those of the table */
	struct argument_copies copies;
};

#define for_each_call(call, calls)                                                              \
	for (struct call *call = (calls)->all; call <= (calls)->all + (calls)->table->nr_calls; \
	     call++)

/* A call from its entry on. */
struct open_call {
	u64 time;
	u64 arguments[CALL_ARGUMENTS];
	struct call *call;
	s32 number;
	u32 pid, tid;
	bool is_32_bit;
	bool entered;	 /* its time and arguments are known */
	bool has_execed; /* so it may return in another ABI, under another number */
	bool has_copies;
};

/* @calls must be zeroed. Every call starts out selected. */
void calls_init(struct calls *calls, const struct arch_abi *kernel);
/* Finds the two tracepoints among @events. */
void calls_attach(struct calls *calls, const struct event *events, unsigned int nr_events);

/*
 * Takes the first word of *@list, a call's name or a glob, with its comma, and selects those calls.
 * The first selection sets aside all others. A ! sets *@negate, with which this word and those
 * after it leave calls out. Returns false, and takes nothing, if no call matches.
 */
bool calls_select(struct calls *calls, const char **list, bool *negate);
/* Reports the first word of @list as an unknown @what, with the nearest call. Returns -EMISUSE. */
int calls_refuse(struct calls *calls, const char *list, const char *what);

/* Whether @event, which is not NULL, is one of the two tracepoints. */
static inline bool calls_own(const struct calls *calls, const struct event *event)
{
	return event == calls->enter || event == calls->exit;
}

struct call *calls_find(struct calls *calls, s32 number, bool is_32_bit);
/* The call of a sample of calls->enter or calls->exit. */
struct call *calls_identify(struct calls *calls, const struct event *event,
			    const struct sample *sample);
/* Fills in @open from a sample of calls->enter, or as far as it can from one of calls->exit. */
void calls_read(struct calls *calls, const struct event *event, const struct sample *sample,
		struct open_call *open);
/* The result in a sample of calls->exit. */
s64 calls_result(const struct calls *calls, const struct open_call *open,
		 const struct sample *sample);
/* Whether the call's name matches one of @patterns, each of which ends with a NUL. */
bool call_is(const struct call *call, const char *patterns);

/* Adds "NAME:STYLE " for each argument in the format of a syscalls:sys_enter_ event. */
void call_signature(struct buf *signature, const struct tracepoint *format);

void text_call_name(struct buf *line, const struct open_call *open);
/*
 * With a NULL @signature, all six registers are shown without names. With @only_copies, only the
 * paths and addresses are.
 */
void text_call_arguments(struct buf *line, const struct calls *calls, const struct open_call *open,
			 const char *signature, bool only_copies);
void text_call_result(struct buf *line, const struct calls *calls, const struct open_call *open,
		      s64 result);

/* What argument @index points at, or NULL. @name is its place in the signature, or NULL. */
const struct argument_copy *argument_copy(const struct calls *calls, const struct open_call *open,
					  unsigned int index, const char *name);
/* Adds @copy or, if that is NULL, the argument by name. False if it is only a number. */
bool text_argument_meaning(struct buf *line, const struct calls *calls,
			   const struct open_call *open, unsigned int index,
			   const struct argument_copy *copy);

static inline bool call_failed(s64 result)
{
	return result < 0 && result >= -ERRNO_MAX;
}

/* Adds milliseconds with three decimals, right-aligned in @width columns. */
void text_milliseconds(struct buf *line, int width, s64 nanoseconds);
/* Prints a table of the calls that were counted, longest total first. It clears the counts. */
void calls_print_summary(struct calls *calls, struct printer *printer);
