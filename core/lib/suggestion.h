/* SPDX-License-Identifier: MIT */
/* "Did you mean": finds the name that is nearest to a mistyped one. */
#pragma once

#include "core/lib/types.h"

/* Longer names are never suggested. */
#define SUGGESTION_MAX 96

/* Set @wanted, zero the rest, and offer every name. */
struct suggestion {
	const char *wanted;
	unsigned int distance;
	char best[SUGGESTION_MAX]; /* empty while none is near */
};

void suggestion_offer(struct suggestion *suggestion, const char *name);

/*
 * Reports that @typed is an unknown @what, and that @where lists them. The nearest name, if there
 * is one, is shown after @prefix. Returns -EMISUSE.
 */
int suggestion_refuse(const struct suggestion *suggestion, const char *what, const char *typed,
		      const char *prefix, const char *where);
