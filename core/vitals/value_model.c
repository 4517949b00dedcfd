// SPDX-License-Identifier: MIT
/*
 * The values of a row. Each is coded as how far it moved, less the best of three predictions: no
 * move, its usual move, and the move of a related value. All arithmetic wraps.
 */
#include "core/vitals/vitals_model.h"

#define LENGTH_MAX  64
#define ERROR_SCALE 3 /* errors are lengths in thirds of a bit */
#define USUAL_MAX   (1 << 29)

_Static_assert(sizeof(struct vitals_odds) <= VITALS_ODDS * sizeof(odds_t), "raise VITALS_ODDS");

static u64 magnitude(u64 value)
{
	return (s64)value < 0 ? -value : value;
}

static u32 length_of(u64 value)
{
	return value ? LENGTH_MAX - __builtin_clzll(magnitude(value)) : 0;
}

/* All of a signed number but its length. */
static u64 code_digits(struct vitals_coder *c, odds_t *negative, u32 length, u64 value)
{
	u64 size = magnitude(value), result = 1;

	if (!length)
		return 0;
	if (length > 1) {
		odds_t *second = &c->odds->second_bit[min(length - 2, 3)];

		result = 2 + code_bit(&c->rc, second, size >> (length - 2) & 1);
		result = result << (length - 2) | code_raw(&c->rc, length - 2, size);
	}
	return code_bit(&c->rc, negative, (s64)value < 0) ? -result : result;
}

u64 code_plain(struct vitals_coder *c, u32 kind, u64 value)
{
	u32 longest = (1 << LENGTH_BITS) - 1, length = length_of(value);
	u32 coded = code_tree(&c->rc, c->odds->plain[kind], LENGTH_BITS, min(length, longest));

	if (coded == longest)
		coded += code_raw(&c->rc, 1, length - longest);
	return code_digits(c, &c->odds->plain_negative[kind], coded, value);
}

/* Walks from the length that is expected to the real one. */
static u32 code_length(struct vitals_coder *c, struct length_odds *odds, u32 at, u32 length)
{
	bool longer = at < LENGTH_MAX && code_bit(&c->rc, &odds->longer, length > at);
	odds_t *steps = longer ? odds->up : odds->down;

	at += longer;
	for (u32 i = 0; at && at + longer <= LENGTH_MAX; i += i < LENGTH_STEPS - 1) {
		if (code_bit(&c->rc, &steps[i], at == length))
			break;
		at += longer ? 1 : -1;
	}
	return at;
}

static u64 related_move(const struct vitals_coder *c, u32 table, u32 column)
{
	const u64 *moves = c->moves;
	u64 sum = 0;

	if (table == VITALS_CPU && column == CPU_IDLE) {
		for (u32 i = 0; i < CPU_IDLE; i++)
			sum += moves[i];
		return c->ticks - sum;
	}
	if (table == VITALS_MEMORY && column == MEMORY_UNACCOUNTED) {
		for (u32 i = MEMORY_ANON; i <= MEMORY_PAGE_TABLES; i++)
			sum += moves[i];
		return -moves[MEMORY_FREE] - sum;
	}
	if (table == VITALS_MEMORY && column == MEMORY_ANON)
		return -moves[MEMORY_AVAILABLE];
	if (table == VITALS_MEMORY && column == MEMORY_CACHE)
		return -moves[MEMORY_FREE] - moves[MEMORY_ANON];
	return table == VITALS_CPU || !column ? c->moves_above[column] : moves[column - 1];
}

static void learn(struct vitals_history *history, u32 column, const u64 *predictions, u64 move)
{
	s32 usual = history->moves[column];
	s32 latest = (s32)max(min((s64)move, USUAL_MAX), -USUAL_MAX);
	s32 gap = latest - usual;

	for (u32 i = 0; i < VITALS_PREDICTORS; i++) {
		u8 *error = &history->errors[column][i];
		u32 now = ERROR_SCALE * length_of(move - predictions[i]);

		*error = usual ? (3 * *error + now) / 4 : now;
	}
	/* Rounding away from zero lets it arrive at a move that is constant. */
	usual = usual ? usual + (gap + (gap < 0 ? -3 : 3)) / 4 : latest;
	history->moves[column] = usual ?: 1;
}

/* A move that is not 0, in steps. */
static u64 code_move(struct vitals_coder *c, struct vitals_history *history, u32 column,
		     struct column_odds *odds, u64 move)
{
	u32 table = history->row.table, best = 0;
	const u8 *errors = history->errors[column];
	u64 predictions[VITALS_PREDICTORS] = { 0, (u64)history->moves[column],
					       related_move(c, table, column) };

	for (u32 i = 1; i < VITALS_PREDICTORS; i++)
		if (errors[i] < errors[best])
			best = i;
	if (history->moves[column]) {
		u32 expected = (errors[best] + 1) / ERROR_SCALE;
		u64 rest = move - predictions[best];
		u32 length = code_length(c, &odds->lengths[expected > 1], expected,
					 length_of(rest));

		move = predictions[best] + code_digits(c, &odds->negative[!best], length, rest);
	} else {
		move = code_plain(c, vitals_schemas[table].columns[column].unit, move);
	}
	learn(history, column, predictions, move);
	return move;
}

static struct column_odds *odds_of_table(struct vitals_coder *c, u32 table)
{
	struct column_odds *odds = c->odds->columns;

	while (table--)
		odds += vitals_schemas[table].nr_columns;
	return odds;
}

void code_values(struct vitals_coder *c, struct vitals_history *history,
		 const struct vitals_row *row, bool is_new)
{
	const struct vitals_schema *schema = &vitals_schemas[history->row.table];
	struct column_odds *odds = odds_of_table(c, history->row.table);
	u32 moved = 0;

	memcpy(c->moves_above, c->moves, sizeof(c->moves));
	memset(c->moves, 0, sizeof(c->moves));
	for (u32 i = 0; i < schema->nr_columns; i++, odds++) {
		const struct vitals_column *column = &schema->columns[i];
		u64 *value = (u64 *)&history->row.values[i];
		u64 move = row->values[i] - *value, steps = (s64)move / column->step;
		u32 others = !moved ? 0 : 1 + (moved >> (i - 1));

		if (!vitals_has(&history->row, i)) {
			*value = 0;
			continue;
		}
		if (is_new ? code_bit(&c->rc, &odds->is_first_zero, !move) :
			     !code_bit(&c->rc, &odds->moved[history->moved >> i & 1][others], move))
			continue;
		moved |= 1u << i;
		if (!code_bit(&c->rc, &odds->in_steps, steps * column->step == move)) {
			*value += code_plain(c, column->unit, move);
		} else if (is_new) {
			*value += code_plain(c, column->unit, steps) * column->step;
		} else {
			c->moves[i] = code_move(c, history, i, odds, steps);
			*value += c->moves[i] * column->step;
		}
	}
	history->moved = is_new ? 0 : moved;
	if (history->row.table == VITALS_SYSTEM)
		c->ticks = c->moves[SYSTEM_UPTIME];
}
