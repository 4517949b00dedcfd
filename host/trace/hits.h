/* SPDX-License-Identifier: MIT */
/* What the hits of tracepoints, probes and BPF programs say, for any view. */
#pragma once

#include "core/text/calls.h"
#include "host/session/replay.h"

/* The system calls of the device's kernel, attached to the session's events. g_free() them. */
struct calls *session_calls(const struct session *session);

enum call_edge {
	CALL_NEITHER,
	CALL_ENTER,
	CALL_EXIT
};

/*
 * Whether @hit enters or leaves a system call, by raw_syscalls:* or syscalls:*. If so it sets
 * @name, which is interned, and on leaving @result. An exit from sigreturn has a NULL name.
 */
enum call_edge hit_call(struct calls *calls, const struct hit *hit, const char **name, s64 *result);

struct payloads;

/* For the hits of one session, which must outlive it. */
struct payloads *payloads_new(struct session *session);
void payloads_free(struct payloads *payloads);
/* Appends printable text: a tracepoint's as its format prints it. False if there is no payload. */
bool payload_text(struct payloads *payloads, const struct hit *hit, GString *line);
