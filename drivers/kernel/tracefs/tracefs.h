/* SPDX-License-Identifier: MIT */
/*
 * tracefs: where it is, which events it has, and their formats. An event is named "SYSTEM:NAME".
 * Formats are kept for the whole run, in static pools sized by CONFIG_MAX_EVENTS.
 */
#pragma once

#include "core/event/event.h"
#include "core/tracepoint/tracepoint.h"
#include "drivers/kernel/file.h"

/* Finds tracefs at either usual place, or mounts it. Returns 0 or a negative errno, silently. */
int tracefs_find(void);
/* Likewise, but an error is reported with its cure. Both are cheap after one success. */
int tracefs_require(void);

/* The mount point, once it is found. */
extern const char *tracefs_root;

/* A path for the functions of file.h: file_write("0", TRACEFS("%s/tracing_on", instance)). */
#define TRACEFS(path, ...) "%s/" path, tracefs_root, ##__VA_ARGS__

/*
 * Visits the name of each event that matches @pattern, "SYSTEM:NAME" with * ? [] in either part.
 * Only the exact name "ftrace" matches that system, whose entries are not tracepoints.
 */
int tracefs_each_event(const char *pattern, visit_fn *visit, void *context);

/* Parses the format of the event @name into the caller's storage. Errors are silent. */
int tracefs_parse_format(const char *name, struct tracepoint *tracepoint,
			 struct tracepoint_store *store);

/*
 * Makes @event the tracepoint @name, such as "ftrace:funcgraph_entry": sets attr.type, attr.config
 * and layout.tracepoint, and adds RAW to the sample type. Finds tracefs first. Reports its errors.
 */
int tracefs_load_event(struct event *event, const char *name);

/* Opens the format of an event that tracefs_load_event() has made, whatever it is now called. */
int tracefs_open_format(const struct event *event);
