/* SPDX-License-Identifier: MIT */
/*
 * Makes the envelope of a perf.data file for a recording that never had one. It keeps to what
 * perf 6.1, samply and Perfetto all read: file mode, 128-byte attrs before the records, and
 * nothing after the last feature section.
 */
#pragma once

#include "host/perfdata/envelope.h"
#include "host/session/session.h"

/* An event as the file describes it. */
struct perf_file_event {
	const struct event *event;
	struct perf_event_attr attr;
	struct layout layout;
	GHashTable *ids; /* a set of u64 */
};

struct perf_file {
	const struct session *session;
	GPtrArray *events;     /* of struct perf_file_event, each leader before its members */
	GByteArray *build_ids; /* the feature section */
	GHashTable *paths;     /* those that are in it */
	u32 nr_cpus;
	u64 data_size;
};

/* Lists a file's build id, once for each path. */
void perf_file_add_build_id(struct perf_file *file, const char *path, bool kernel, struct bytes id);
/* Fills in the head and the tail of a new envelope. */
void perf_file_envelope(const struct perf_file *file, struct envelope *envelope);
