/* SPDX-License-Identifier: MIT */
/*
 * One of ftrace's buffers, the top-level one or an instance: its settings, which are changed
 * through its journal, and its CPUs, which become lanes. Errors are reported, unless said.
 */
#pragma once

#include "core/ftrace/buffer_page.h"
#include "core/lib/buf.h"
#include "drivers/source/ftrace/journal.h"

#define INSTANCE "instances/mote"

struct trace_buffer {
	const char *folder; /* from the top of tracefs, with its slash */
	struct journal journal;

	u64 size;	  /* for each CPU; 0 unless mote has set it */
	bool reading;	  /* it has lanes */
	bool has_yielded; /* they have given a sample */
	struct ftrace_page_layout layout;
	/* Its clock is not the plan's, and is this far behind. */
	bool converted;
	s64 clock_offset;
};

/* In these, a @name that starts with a slash is the top level's, whichever the buffer is. */

/* Returns @path's text, set to the name that journal.h takes. */
const char *buffer_path(const struct trace_buffer *buffer, struct buf *path, const char *name);
/* As setting_read() and setting_write(): silent, and not noted in the journal. */
int buffer_read(const struct trace_buffer *buffer, const char *name, char *text, size_t size);
int buffer_write(const struct trace_buffer *buffer, const char *name, const char *value);
bool buffer_has(const struct trace_buffer *buffer, const char *name);
/* Whether the setting reads as the one line @value. */
bool buffer_is(const struct trace_buffer *buffer, const char *name, const char *value);
/* Notes the old value in the journal. Returns its length. */
int buffer_save(struct trace_buffer *buffer, const char *name);
/* Saves and writes, unless the setting has that value. An empty @value clears a list. */
int buffer_set(struct trace_buffer *buffer, const char *name, const char *value);
int buffer_set_flag(struct trace_buffer *buffer, const char *name, bool on);
/* For an option that not every kernel has. */
int buffer_clear_flag(struct trace_buffer *buffer, const char *name);
int buffer_set_number(struct trace_buffer *buffer, const char *name, u64 value);
/* Lets only the CPUs in @list write to it; with NULL, all. */
int buffer_set_cpus(struct trace_buffer *buffer, const char *list);

/* Stops and empties the buffer, gives it @size bytes a CPU, and the plan's clock if it can. */
int buffer_prepare(struct trace_buffer *buffer, u64 size);

/*
 * The number after @key, such as "\noverrun:", in a CPU's stats; microseconds for a time. Silent.
 */
bool buffer_statistic(const struct trace_buffer *buffer, u32 cpu, const char *key, u64 *value);
/* Measures clock_offset. Returns false, silently, if the buffer's clock does not count time. */
bool buffer_follow_clock(struct trace_buffer *buffer);
