/* SPDX-License-Identifier: MIT */
/*
 * For this folder alone: which records of one tier only say again what the other has said. Give it
 * the records of both, about in time order. Its memory grows with the lines that one tier has
 * alone.
 */
#pragma once

#include "core/record/note.h"

/* The logbook's times are rounded down to this. */
#define LOGBOOK_RESOLUTION NSEC_PER_MSEC

struct repeats *repeats_new(void);
void repeats_free(struct repeats *repeats);

bool repeats_in_detail(struct repeats *repeats, const struct record *record);
/*
 * @is_covered: there is detail of its time. Returns @record or, of a loss of which the detail has
 * reported a part, the rest, which lasts until the next call.
 */
struct record *repeats_in_logbook(struct repeats *repeats, struct record *record, bool is_covered,
				  bool *is_repeat);
