/* SPDX-License-Identifier: MIT */
/*
 * The printer: where lines of text go, and where their names come from. The device's live text and
 * the host's 'trace' and 'script' differ only in their printer_ops; trace_printer.h and
 * graph_printer.h lay the lines out for both.
 */
#pragma once

#include "core/lib/buf.h"
#include "core/record/record.h"

/* A longer line is cut off. */
#define TEXT_LINE_MAX (4 * KIB)
/* The flush_time of an output of live text: with the merge's slack it stays below 100 ms. */
#define TEXT_FLUSH_TIME (30 * NSEC_PER_MSEC)

struct call;
struct printer;

/* A layout calls only those that its lines need. */
struct printer_ops {
	/* The name of a task, or NULL. */
	const char *(*task_name)(void *context, u32 pid, u32 tid);
	/* Appends the name of the kernel function at @address. */
	void (*kernel_function)(void *context, struct buf *line, u64 address);
	/* What call_signature() made for a system call, or NULL. */
	const char *(*signature)(void *context, const struct call *call);
	/* Optional: prints the stack of @sample, starting each frame with frame_begin(). */
	void (*print_stack)(void *context, struct printer *printer, const struct record *sample);
	/*
	 * Optional: takes each line at once, with its newline. Without it, whole lines are gathered
	 * for standard output, so that a storm of events costs few system calls.
	 */
	void (*write)(void *context, const char *text, size_t size);
};

struct printer {
	/* The caller sets these, and zeroes the rest. */
	const struct printer_ops *ops;
	void *context;

	struct buf line;
	size_t length;
	int error;
	char gathered[8 * TEXT_LINE_MAX];
};

/* Returns an empty line to write into. It is dropped unless line_end() follows. */
struct buf *line_begin(struct printer *printer);
/* Likewise for a frame of a stack. */
struct buf *frame_begin(struct printer *printer);
/* Adds the newline. */
void line_end(struct printer *printer);

/* Adds a frame that has no name: its file, which may be NULL, and its offset or address. */
void text_unnamed_frame(struct buf *line, const char *file, u64 offset);

/*
 * Writes what is gathered. Returns 0, or the first error of any write so far, which was reported.
 * A closed pipe is no error: a reader such as head may leave when it likes.
 */
int printer_flush(struct printer *printer);

/* Whether a write has failed or the reader has left, so that all further lines are in vain. */
static inline bool printer_is_closed(const struct printer *printer)
{
	return printer->error;
}
