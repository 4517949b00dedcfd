/* SPDX-License-Identifier: MIT */
/* Annotations: the losses, marks and the like that every view shows at their place in time. */
#pragma once

#include "core/lib/buf.h"
#include "core/record/note.h"

enum annotation_kind {
	ANNOTATION_LOSS,      /* records that the kernel dropped */
	ANNOTATION_SINK_LOSS, /* samples that the sink was too slow for */
	ANNOTATION_SIDE_BAND_LOSS,
	ANNOTATION_TIER, /* the detail begins, if its value is 1, or ends */
	ANNOTATION_DAMAGE,
	ANNOTATION_SPAN_LOSS,
	ANNOTATION_KEPT_SPAN_LOSS,
	ANNOTATION_LOGBOOK_LOSS,
	ANNOTATION_UNNAMED,
	ANNOTATION_THINNING,
	ANNOTATION_CLOCK_SET,
	ANNOTATION_TRIGGER,
	ANNOTATION_MARK,
	ANNOTATION_KMSG,
	ANNOTATION_CRASH, /* only the host reads these */
};

/* The cause in the NOTE_LOSS that the host makes for an ANNOTATION_TIER. It is never stored. */
#define LOSS_TIER_CHANGE 0x100

struct annotation {
	enum annotation_kind kind;
	u64 time;
	u64 until; /* of damage: the time of the next good record, or 0 */
	u64 value; /* a count, 0 if unknown; or the factor, date, writer's pid or log level */
	const char *text; /* or NULL */
	size_t text_size; /* without the newlines that it ended in */
	u32 tid;	  /* of a mark's writer, or 0 */
	const char *comm; /* its name, in a session's list and if that is known */
};

/* Fills @annotation, and returns true, if @record is one. Its text points into the record. */
bool annotation_read(const struct record *record, struct annotation *annotation);

/* Whether samples or side-band records are missing at its place. */
static inline bool annotation_is_gap(const struct annotation *annotation)
{
	return annotation->kind <= ANNOTATION_DAMAGE;
}

/* One word for its kind: "loss", "damage", "mark"... */
const char *annotation_name(const struct annotation *annotation);

/* Adds what a loss, a mark, a line of the kernel log or a trigger says. False for other records. */
bool text_note(struct buf *line, const struct record *record);
