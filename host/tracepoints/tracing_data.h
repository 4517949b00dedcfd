/* SPDX-License-Identifier: MIT */
/*
 * Tracing data: the blob in which perf.data and trace.dat carry a kernel's formats. It runs from
 * the magic to the saved command lines.
 */
#pragma once

#include "host/session/session.h"

#define TRACING_DATA_PERF      "0.6"
#define TRACING_DATA_TRACE_CMD "6"

/*
 * Builds it for all events that have a format; NULL if none has. The caller frees it. @kallsyms
 * ("ADDRESS t NAME" lines) and @cmdlines ("PID NAME" lines) may be NULL.
 */
GByteArray *tracing_data_build(const struct session *session, const char *version,
			       const char *kallsyms, const char *cmdlines);

/*
 * Gets "header_page" and "header_event" with @id 0, then each format with its system as @name and
 * the id that its events have as attr.config. @text has no NUL.
 */
typedef void tracing_file_fn(void *context, const char *name, u32 id, struct bytes text);

/* Visits the files in a blob of either order. Returns 0, or -EBADMSG where it is not sound. */
int tracing_data_each_file(struct bytes blob, tracing_file_fn *visit, void *context);
