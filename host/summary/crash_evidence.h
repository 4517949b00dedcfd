/* SPDX-License-Identifier: MIT */
/*
 * The crashes that --crashes has caught, gathered in the first pass over a recording. They are
 * unwound after it, when the recording's machine and vDSO are known.
 */
#pragma once

#include "host/summary/crash_identity.h"
#include "host/summary/evidence.h"

/* Of one recording. Further ones are taken for repeats of the last of their kind. */
#define CRASHES_UNWOUND_MAX 10000

struct caught_crash {
	struct moment at;
	u64 count; /* with the repeats before it that have no record of their own */
	/* Of itself or, if it was only counted, of the last of its kind. */
	struct crash_identity identity;
};

struct crash_reader *crash_reader_open(void);
void crash_reader_take(struct crash_reader *reader, const struct session *session,
		       const struct record *record);
/* Adds them to the evidence, unless @session is NULL, and frees @reader. */
void crash_reader_close(struct crash_reader *reader, struct session *session,
			struct evidence *evidence);
