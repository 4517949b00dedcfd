/* SPDX-License-Identifier: MIT */
/*
 * Rules on the vitals, as in --trigger vitals:EXPRESSION: TABLE[NAME].COLUMN, < or >, and a limit.
 * A gauge is compared as it is, and a counter by how fast it grows. docs/vitals.md has the names.
 */
#pragma once

#include "core/vitals/selector.h"

/* Rows that are remembered to be over the limit. Beyond these, a rule on a counter is silent. */
#define RULE_CULPRITS_MAX 32

struct vitals_rule {
	const char *text;
	struct vitals_selector of;
	bool above;
	bool is_share; /* the limit is in thousandths of a percent */
	s64 limit;     /* else in the unit of the column, but a count is in thousandths */

	bool overflowed;
	u32 nr_culprits;
	u32 culprits[RULE_CULPRITS_MAX];
};

/* @text, the part after "vitals:", must last. Returns 0, or what misuse() gave. */
int vitals_rule_parse(struct vitals_rule *rule, const char *text);

/*
 * Call it with each reading as it was read, and the one before, which is empty at first. Returns
 * whether the rule has become true for some row, and if so adds to @reason, for example,
 * "process.rss>50M: leaky (pid 812) is at 51.2M".
 */
bool vitals_rule_check(struct vitals_rule *rule, const struct vitals *before,
		       const struct vitals *now, struct buf *reason);

static inline const struct vitals_column *rule_column(const struct vitals_rule *rule)
{
	return vitals_column(rule->of.table, rule->of.column);
}

struct vitals_place {
	u8 table, column;
};

/* What a gauge is a share of. The table is VITALS_TABLES if there is no such thing. */
struct vitals_place rule_whole(const struct vitals_rule *rule);
