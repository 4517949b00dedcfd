/* SPDX-License-Identifier: MIT */
/*
 * Notes: the records in which mote itself speaks. All have one shape, two numbers and some data,
 * and the synthesized layout, so their time is in sample.time. The data is padded with zeros to
 * 8 bytes, and misc holds the size of that padding.
 */
#pragma once

#include "core/record/record.h"

enum note_type {
	/*
	 * Describes an event, before its first record in a segment. a: its index. b: its group
	 * leader's index, and its NOTE_EVENT_ flags from bit 16. Data: the attr, then the name.
	 */
	NOTE_EVENT = 0x6d00,
	/*
	 * Information about the recording, in each segment. Data: "key=value" lines. A key may
	 * repeat. Keys: version, machine, release, hostname, cpus, page_size, boot_id, command,
	 * clock, ring_size, time_resolution, scrubbed, and "notice" for a sentence that the user
	 * should see.
	 */
	NOTE_INFO,
	/* a: the wall clock in nanoseconds at the note's time. b: 1 if it has just been set. */
	NOTE_CLOCK,
	/*
	 * A piece of a named file. a: its offset. b: the file's size. Data: the name, a NUL, bytes.
	 * Names: "format/INDEX" for an event's tracefs format, "vdso", and others: docs/format.md.
	 */
	NOTE_FILE,
	/* A kernel function, possibly after its use. a: address. b: size. Data: name[\tmodule]. */
	NOTE_SYMBOL,
	/* Something was lost just before. a: how many, or 0 if unknown. b: an enum loss_cause. */
	NOTE_LOSS,
	/* From here on, each sample of a NOTE_EVENT_PROFILE event stands for a of them. */
	NOTE_THINNING,
	/* A mark. a: the writer's pid. b: its tid, or 0 if that is the pid. Data: the text. */
	NOTE_MARK,
	/* A line of the kernel log. a: its level. Data: the text. */
	NOTE_KMSG,
	/* A trigger fired. a, b: the window's nanoseconds before and after. Data: the reason. */
	NOTE_TRIGGER,
	/* The recording ended cleanly. a: samples. b: losses. */
	NOTE_END,

	/* The rest are of version 2. */

	/* A reading of the vitals, or a piece of one: see core/vitals/. */
	NOTE_VITALS,
	/* A fatal signal. a: its kind. b: its number among those. Data: see core/crash/crash.h. */
	NOTE_CRASH,
	/* a: a kind of crash. b: how many there have been. Data: the time of the last. */
	NOTE_CRASH_COUNT,
	/* Processes ended. a: their status. b: how many. Data: see core/task/exit_tally.h. */
	NOTE_EXITS,
	/* --off-cpu missed events from time a to time b, so its samples do not hold for that. */
	NOTE_WAIT_GAP,
	/*
	 * What an argument of a thread's present system call points at. a: the tid, and from bit 32
	 * an enum argument_kind. b: the pointer, or 0 if unknown.
	 */
	NOTE_ARGUMENT,
	/*
	 * A span or a counter's value, in a logbook. a: its nanoseconds, or thousandths. b: how
	 * many milliseconds ago it ended, and from bit 32 how many it stands for. Data: struct
	 * kept_span.
	 */
	NOTE_KEPT_SPAN,
	/* A process that wrote spans has gone. a: its pid. b: when it was last seen. */
	NOTE_APP_GONE,
	NOTE_TYPE_END,
};

enum loss_cause {
	LOSS_KERNEL,	/* records, in a kernel buffer that makes no LOST record */
	LOSS_SINK,	/* samples that the sink was too slow for */
	LOSS_SIDE_BAND, /* side-band records, likewise */
	LOSS_NAMES,	/* samples that were kept without their task's name or mappings */
	LOSS_DAMAGE,	/* bytes; only the host makes these */
	LOSS_LOGBOOK,	/* log lines, marks and triggers that came faster than a logbook can keep */
	LOSS_SPANS, /* lines that an application overwrote in its ring. Data: its pid, if known. */
	LOSS_KEPT_SPANS, /* spans and values that a logbook had no room to sum up */
	NR_LOSS_CAUSES,
};

enum {
	NOTE_EVENT_PROFILE = 1 << 0, /* its samples are statistical, and may be thinned */
	NOTE_EVENT_HIDDEN = 1 << 1,  /* mote added it, and the user did not name it */
	NOTE_EVENT_FTRACE = 1 << 2,  /* it is read from ftrace's buffer, so it has no ids */
	NOTE_EVENT_OWN = 1 << 3,     /* mote makes its samples itself. From version 2 on. */
};

#define NOTE_DATA_MAX 2048

struct note {
	u64 a, b;
	char data[];
};

struct note_storage {
	u64 words[(sizeof(struct note) + NOTE_DATA_MAX) / sizeof(u64)];
};

/* Makes @record a note that lives in @storage. Data past NOTE_DATA_MAX is cut off. */
void note_build(struct record *record, struct note_storage *storage, enum note_type type, u64 time,
		u64 a, u64 b, const void *data, size_t size);

/* Makes @record a side-band record of the synthesized layout. @size is a multiple of 8. */
void sideband_build(struct record *record, u32 type, u16 misc, u64 time, const void *body,
		    size_t size);

/* record_parse() for what record_synthesize() wrote, which may be a note. */
void record_parse_own(struct record *record, struct perf_event_header *header,
		      const struct layout *layout);

/* The note in @record and the size of its data, which has no NUL; NULL if it is not a sound one. */
const struct note *note_of(const struct record *record, size_t *size);

/* How many records or samples @record reports lost, whether it is the kernel's or a note. */
u64 record_lost_count(const struct record *record);
