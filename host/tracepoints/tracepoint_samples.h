/* SPDX-License-Identifier: MIT */
/* What the occurrences of tracepoints, probes and BPF programs say, for any view. */
#pragma once

#include "core/text/syscall_table.h"
#include "host/session/session_replay.h"

/* A field of an occurrence's payload. */
static inline const struct tracepoint_field *occurrence_field(const struct occurrence *occurrence,
							      const char *name)
{
	return tracepoint_field(occurrence->event->layout.tracepoint, name);
}

static inline u64 occurrence_number(const struct occurrence *occurrence, const char *name)
{
	return tracepoint_number(occurrence_field(occurrence, name), occurrence->sample->raw);
}

static inline struct bytes occurrence_text(const struct occurrence *occurrence, const char *name)
{
	return tracepoint_text(occurrence_field(occurrence, name), occurrence->sample->raw);
}

/* The system calls of the device's kernel, attached to the session's events. g_free() them. */
struct calls *session_calls(const struct session *session);

enum call_edge {
	CALL_NEITHER,
	CALL_ENTER,
	CALL_EXIT
};

/*
 * Whether @occurrence enters or leaves a system call, by raw_syscalls:* or syscalls:*. If so it
 * sets
 * @name, which is interned, and on leaving @result. An exit from sigreturn has a NULL name.
 */
enum call_edge occurrence_call(struct calls *calls, const struct occurrence *occurrence,
			       const char **name, s64 *result);

struct payloads;

/* For the occurrences of one session, which must outlive it. */
struct payloads *payloads_new(struct session *session);
void payloads_free(struct payloads *payloads);
/* Appends printable text: a tracepoint's as its format prints it. False if there is no payload. */
bool payload_text(struct payloads *payloads, const struct occurrence *occurrence, GString *line);
