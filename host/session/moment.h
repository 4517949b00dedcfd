/* SPDX-License-Identifier: MIT */
/* Moments: losses, marks and the like, in the same words in every view. */
#pragma once

#include "host/session/session.h"

/* Fills @moment, and returns true, if @record is one. */
bool moment_of(const struct record *record, u64 time, struct moment *moment);

/* Whether records are missing at its place. */
static inline bool moment_is_gap(const struct moment *moment)
{
	return moment->kind <= MOMENT_DAMAGE;
}

/* One word for its kind: "loss", "damage", "mark"... */
const char *moment_name(const struct moment *moment);
/* Appends what follows that word. */
void moment_describe(const struct moment *moment, GString *text);
