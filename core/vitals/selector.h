/* SPDX-License-Identifier: MIT */
/* A selector names some of the vitals: TABLE[NAME].COLUMN, of which only the table is needed. */
#pragma once

#include "core/vitals/vitals.h"

/* The column of cpu.busy, which is worked out from the others. */
#define CPU_BUSY   VITALS_COLUMNS_MAX
#define ANY_COLUMN (CPU_BUSY + 1)

struct vitals_selector {
	char pattern[VITALS_NAME_SIZE]; /* a glob for the row's name, or its number; may be empty */
	u8 table, column;
};

/*
 * Takes a selector, and the blanks around it. Messages show the text after @prefix. With
 * @needs_column, the column may be left out only where there is no choice. Returns 0, or what
 * misuse() gave.
 */
int selector_parse(struct vitals_selector *selector, const char *prefix, const char **cursor,
		   bool needs_column);
/* Whether the pattern admits the row of its table that has this @id and @name. */
bool selector_admits(const struct vitals_selector *selector, u32 id, const char *name);

/* Knows of CPU_BUSY too. */
const struct vitals_column *vitals_column(enum vitals_table table, unsigned int column);
