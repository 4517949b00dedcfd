/* SPDX-License-Identifier: MIT */
/*
 * The one poll loop: lanes, merged by time, through the task table and the gate, to the output.
 * This is the side of it that sources and outputs call; all of it belongs to one thread.
 */
#pragma once

#include "core/pipe/source.h"

/* May be called at any time, as when a CPU comes online. Fails, reported, past the limit. */
int loop_add_lane(struct lane *lane);

/*
 * @lane has @bytes waiting. From when that exceeds @limit until it is down to a quarter of it, the
 * recorder spends bytes to save time.
 */
void loop_note_backlog(struct lane *lane, u64 bytes, u64 limit);

/* A record from a lane, with its event set. It need only last for the call. */
void loop_deliver(struct record *record);

/* What a source makes up goes straight to the output, with the time of the record in hand. */
void emit_note(enum note_type type, u64 a, u64 b, const void *data, size_t size);
/* @size is a multiple of 8. */
void emit_sideband(u32 type, u16 misc, const void *body, size_t size);
/* A piece of any size of a NOTE_FILE that has @total bytes. */
void emit_file(const char *name, u64 offset, u64 total, const void *data, size_t size);
/* One "key=value" of NOTE_INFO. */
void emit_info(const char *format, ...) PRINTF(1, 2);

/* Emits what loop_notice() has kept: all of it @again, or only what is new. */
void emit_notices(bool again);

/* Keeps a sentence that every segment then carries as a "notice"; it does not print it. */
void loop_notice(const char *format, ...) PRINTF(1, 2);

/* The time on the plan's clock. */
u64 loop_now(void);
/* Ends the run cleanly, as a signal does. */
void loop_stop(void);
/* The next tick comes no later than this many nanoseconds from now. */
void loop_wake_within(u64 time);
/* The output is flushed at the end of this wake-up. */
void loop_flush_soon(void);

/* The file mapped at @address, and the offset in it; or NULL. It lasts until the next record. */
const char *loop_mapped_file(u32 pid, u64 address, u64 *offset);
/* The task's name, or NULL if it is not known. It lasts until the next record. */
const char *loop_task_name(u32 pid, u32 tid);
