// SPDX-License-Identifier: MIT
/*
 * Which rows a reading has. Both directions edit the codec's rows until they are those of the new
 * reading. The decoder has none to pass, and goes by what the coder returns.
 */
#include "core/vitals/vitals_model.h"

#define SEQUENCE_BITS 8

static const struct vitals_row no_row;

static u32 count_bits(u32 value)
{
	return value ? 32 - __builtin_clz(value) : 0;
}

/* A new process nearly always has the name of another. */
static void code_row_name(struct vitals_coder *c, struct vitals_row *to, const char *name)
{
	struct vitals_codec *codec = c->codec;
	char text[VITALS_NAME_SIZE] = "";
	u32 like = 0;
	u64 length;

	while (!decoding(&c->rc) && like < codec->nr_rows &&
	       strcmp(codec->rows[like].row.name, name))
		like++;
	if (code_bit(&c->rc, &c->odds->tables[to->table].known_name, like < codec->nr_rows)) {
		like = code_raw(&c->rc, count_bits(codec->nr_rows), like);
		c->rc.failed |= like >= codec->nr_rows;
		if (!c->rc.failed)
			memmove(to->name, codec->rows[like].row.name, sizeof(to->name));
		return;
	}
	length = code_plain(c, PLAIN_LENGTH, strlen(name));
	c->rc.failed |= length >= sizeof(text);
	for (u32 i = 0; i < length && !c->rc.failed; i++) {
		text[i] = (char)code_tree(&c->rc, c->odds->letters, 8, (u8)name[i]);
		c->rc.failed |= !text[i];
	}
	memcpy(to->name, text, sizeof(text));
}

static void code_columns(struct vitals_coder *c, struct vitals_row *to, u16 present, bool is_new)
{
	if (!code_bit(&c->rc, &c->odds->tables[to->table].same_columns[is_new],
		      present == to->present))
		to->present = code_raw(&c->rc, vitals_schemas[to->table].nr_columns, present);
}

static void add_row(struct vitals_coder *c, u32 table, u32 at, const struct vitals_row *row)
{
	struct vitals_codec *codec = c->codec;
	struct vitals_history *place = &codec->rows[at], new = { .row.table = table };
	const struct vitals_row *above = at && place[-1].row.table == table ? &place[-1].row :
									      &no_row;

	new.row.id = above->id + code_plain(c, PLAIN_ID, (u64)row->id - above->id);
	if (table == VITALS_PROCESS)
		new.row.start = above->start + code_plain(c, UNIT_MS, row->start - above->start);
	code_row_name(c, &new.row, row->name);
	new.row.present = above->present;
	code_columns(c, &new.row, row->present, true);
	code_values(c, &new, row, true);

	c->rc.failed |= codec->nr_rows == VITALS_ROWS_MAX;
	if (c->rc.failed)
		return;
	memmove(place + 1, place, (codec->nr_rows++ - at) * sizeof(*place));
	*place = new;
}

static void update_row(struct vitals_coder *c, struct vitals_history *old,
		       const struct vitals_row *row)
{
	struct table_odds *odds = &c->odds->tables[old->row.table];
	bool changed = code_bit(&c->rc, &odds->changed[old->activity],
				memcmp(&old->row, row, sizeof(*row)) != 0);

	old->activity = (old->activity * 2 + changed) % ACTIVITY_KINDS;
	if (!changed)
		return;
	if (old->row.table == VITALS_PROCESS &&
	    code_bit(&c->rc, &odds->renamed, strcmp(old->row.name, row->name) != 0))
		code_row_name(c, &old->row, row->name);
	code_columns(c, &old->row, row->present, false);
	code_values(c, old, row, false);
}

static struct vitals_history *row_at(struct vitals_codec *codec, u32 table, u32 at)
{
	return at < codec->nr_rows && codec->rows[at].row.table == table ? &codec->rows[at] : NULL;
}

/* The table starts at @at in the codec's rows. Returns where it ends. */
static u32 code_table(struct vitals_coder *c, u32 table, u32 at, const struct vitals_row *rows,
		      u32 nr)
{
	struct table_odds *odds = &c->odds->tables[table];
	bool any = code_bit(&c->rc, &odds->any_added, nr && !row_at(c->codec, table, at + nr - 1));

	for (u32 i = 0; !c->rc.failed; i++, at++) {
		const struct vitals_row *row = i < nr ? &rows[i] : &no_row;
		struct vitals_history *old = row_at(c->codec, table, at);
		bool is_new = i < nr && (!old || vitals_compare(row, &old->row));

		if (any && code_bit(&c->rc, &odds->added[!old], is_new))
			add_row(c, table, at, row);
		else if (old)
			update_row(c, old, row);
		else
			break;
	}
	return at;
}

/* Rows are dropped first, so that there are never more than a reading may have. */
static void drop_rows(struct vitals_coder *c, const struct vitals *reading)
{
	struct vitals_codec *codec = c->codec;
	u32 kept = 0, table = VITALS_TABLES;
	bool any = false;

	for (u32 at = 0; at < codec->nr_rows; at++) {
		const struct vitals_row *row = &codec->rows[at].row;
		struct table_odds *odds = &c->odds->tables[row->table];

		if (row->table != table) {
			table = row->table;
			any = false;
			for (u32 i = at; reading && !any && row_at(codec, table, i); i++)
				any = !vitals_find(reading, &codec->rows[i].row);
			any = code_bit(&c->rc, &odds->any_dropped, any);
		}
		if (any && code_bit(&c->rc, &odds->dropped[vitals_has(row, PROCESS_END)],
				    reading && !vitals_find(reading, row)))
			continue;
		if (kept++ != at)
			codec->rows[kept - 1] = codec->rows[at];
	}
	codec->nr_rows = kept;
}

bool code_reading(struct vitals_coder *c, const struct vitals *reading, bool alone)
{
	struct vitals_codec *codec = c->codec;
	u32 at = 0;

	if (alone)
		memset(&codec->nr_rows, 0,
		       offsetof(struct vitals_codec, rows) -
			       offsetof(struct vitals_codec, nr_rows));
	codec->sequence = alone ? 0 : codec->sequence + 1;
	c->odds = (struct vitals_odds *)codec->odds;
	range_start(&c->rc);
	if (code_raw(&c->rc, SEQUENCE_BITS, codec->sequence) != codec->sequence)
		return false;
	drop_rows(c, reading);
	for (u32 table = 0; table < VITALS_TABLES; table++) {
		u32 left_out = reading ? reading->left_out[table] : 0;

		if (code_bit(&c->rc, &c->odds->tables[table].left_out,
			     left_out != codec->left_out[table]))
			codec->left_out[table] = code_plain(c, UNIT_COUNT, left_out);
		at = code_table(c, table, at, reading ? vitals_first(reading, table) : NULL,
				reading ? vitals_count(reading, table) : 0);
	}
	range_finish(&c->rc);
	return true;
}
