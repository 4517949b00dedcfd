/* SPDX-License-Identifier: MIT */
/* Inside the codec of the vitals. As in core/codec/, each code_ function serves both directions. */
#pragma once

#include "core/codec/range.h"
#include "core/vitals/vitals_codec.h"

#define LENGTH_BITS    6
#define LENGTH_STEPS   4
#define ALL_COLUMNS    62
#define ACTIVITY_KINDS 8

/* A number of no known size is coded under its unit, or under one of these. */
enum {
	PLAIN_ID = UNIT_STATE + 1,
	PLAIN_LENGTH,
	PLAIN_KINDS,
};

struct length_odds {
	odds_t longer, up[LENGTH_STEPS], down[LENGTH_STEPS];
};

struct column_odds {
	odds_t moved[2][3], is_first_zero, in_steps, negative[2];
	struct length_odds lengths[2];
};

struct table_odds {
	odds_t left_out, any_added, added[2], any_dropped, dropped[2], changed[ACTIVITY_KINDS];
	odds_t renamed, known_name, same_columns[2];
};

struct vitals_odds {
	struct table_odds tables[VITALS_TABLES];
	struct column_odds columns[ALL_COLUMNS];
	odds_t plain[PLAIN_KINDS][1 << LENGTH_BITS], plain_negative[PLAIN_KINDS];
	odds_t second_bit[4];
	odds_t letters[256];
};

struct vitals_coder {
	struct range_coder rc;
	struct vitals_codec *codec;
	struct vitals_odds *odds;
	u64 ticks; /* by which the uptime has moved */
	/* How the columns of this row and of the one before have moved, in steps. */
	u64 moves[VITALS_COLUMNS_MAX], moves_above[VITALS_COLUMNS_MAX];
};

/*
 * One run of the range coder. The decoder passes no @reading, and finds it in the codec's rows.
 * Returns false if the run is not the one that is due.
 */
bool code_reading(struct vitals_coder *c, const struct vitals *reading, bool alone);
/* A signed number. */
u64 code_plain(struct vitals_coder *c, u32 kind, u64 value);
/* Brings the values of @history, whose present columns are up to date, to those of @row. */
void code_values(struct vitals_coder *c, struct vitals_history *history,
		 const struct vitals_row *row, bool is_new);
