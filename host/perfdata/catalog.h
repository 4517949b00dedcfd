/* SPDX-License-Identifier: MIT */
/*
 * The events of a perf.data file: their attrs, ids, names and tracepoint formats. It finds the
 * event of a record, and describes the events in the notes that a device would have written.
 */
#pragma once

#include "core/event/event.h"
#include "host/perfdata/envelope.h"
#include "host/perfdata/stream_writer.h"

/* The most ids in a file: there is one for each event on each CPU or thread. */
#define CATALOG_IDS_MAX (1 * MIB)

struct catalog;

/* Its notes go to @stream. */
struct catalog *catalog_new(const char *file_name, struct stream *stream);
void catalog_free(struct catalog *catalog);

/* Adds an event from an attr of any size and its array of ids. Errors are reported. */
int catalog_add(struct catalog *catalog, struct cursor attr, struct cursor ids);
int catalog_add_ids(struct catalog *catalog, u64 index, struct cursor ids);

/* These take what they can from a feature section, and pass over what is damaged. */
void catalog_read_names(struct catalog *catalog, struct cursor section);   /* EVENT_DESC */
void catalog_read_groups(struct catalog *catalog, struct cursor section);  /* GROUP_DESC */
void catalog_read_formats(struct catalog *catalog, struct cursor section); /* TRACING_DATA */

/* Writes the notes of the events that have none yet. What is learnt of them later is not sent. */
void catalog_describe(struct catalog *catalog);

/* The layout of a kernel's record, or NULL if it is a sample of no known event. */
const struct layout *catalog_layout(const struct catalog *catalog, u32 type, struct cursor body);
