/* SPDX-License-Identifier: MIT */
/*
 * Findings, and the detectors that make them. A detector is one file of detectors/ that ends with
 * DETECTOR(). It reports each thing that it sees, and those with the same key become one finding.
 */
#pragma once

#include <jansson.h>

#include "host/registry.h"
#include "host/summary/evidence.h"

/* For one device, or one fleet. Further ones are only counted. */
#define FINDINGS_MAX 10000

/* The most serious first. */
enum finding_kind {
	FINDING_CRASH,
	FINDING_OOM,
	FINDING_GROWTH,
	FINDING_CPU,
	FINDING_STALL,
	FINDING_TRIGGER,
	FINDING_LOG,
	FINDING_FULL,
	NR_FINDING_KINDS
};

extern const char *const finding_kinds[NR_FINDING_KINDS];

/* Its strings come from findings_printf(), or from the evidence. */
struct finding {
	enum finding_kind kind;
	const char *key;	 /* what it is, without all that differs between times or devices */
	const char *task;	 /* or NULL */
	const char *text, *next; /* of repeats, those of the heaviest are kept, or else the first */
	struct moment first, last; /* a zeroed last is the same as the first */
	u64 count;		   /* 0 is taken as 1 */
	double weight;		   /* orders findings of one kind, ahead of their count */

	/* Optional: what was measured in the vitals, in the column's unit and for each second. */
	const char *reading;
	double from, to, rate;
	/* Optional: of a crash that was caught. The stack has a line for each frame. */
	const char *signal, *stack;
};

struct findings {
	struct evidence *evidence;
	GHashTable *by_key;
	GPtrArray *list; /* of struct finding */
	GStringChunk *texts;
	u64 left_out;
	GHashTable *seen_in; /* by key, a GPtrArray with a chapter for each set of tags */
};

/* Runs every detector, and sorts. What is outside --since and --until is left out. */
void findings_detect(struct findings *findings, struct evidence *evidence);
void findings_clear(struct findings *findings);
json_t *finding_as_json(const struct finding *finding);

void findings_add(struct findings *findings, struct finding finding);
/* What findings_add() makes of a detector's @key. */
const char *findings_key(struct findings *findings, enum finding_kind kind, const char *key);
/* The text lasts until findings_clear(). */
const char *findings_printf(struct findings *findings, const char *format, ...) PRINTF(2, 3);

struct detector {
	enum finding_kind kind; /* of most that it finds; those of more serious kinds run first */
	void (*detect)(struct findings *findings, struct evidence *evidence);
};

#define DETECTOR(kind, function)                                               \
	static const struct detector function##_detector = { kind, function }; \
	REGISTER(detectors, function##_detector)
