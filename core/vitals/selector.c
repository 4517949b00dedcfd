// SPDX-License-Identifier: MIT
#include "core/vitals/selector.h"

#include <strings.h>

#include "core/lib/glob.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"

#define NAMES_SIZE 256

struct parse {
	struct vitals_selector *selector;
	const char *prefix, *text;
	const char *word; /* the part in hand */
	int length;
};

static bool is_word(const struct parse *p, const char *name)
{
	return !strncasecmp(name, p->word, p->length) && !name[p->length];
}

static void take_word(struct parse *p, const char **cursor)
{
	p->word = *cursor;
	p->length = (int)strcspn(*cursor, "[.<> \t\r\n");
	*cursor += p->length;
}

static int set_pattern(const struct parse *p)
{
	struct vitals_selector *selector = p->selector;

	if (!p->length || p->length >= VITALS_NAME_SIZE)
		return misuse("%s%s: a name has from 1 to %d bytes\nend a longer one with *",
			      p->prefix, p->text, VITALS_NAME_SIZE - 1);
	if (selector->table <= VITALS_PRESSURE)
		return misuse("%s%s: there is only one '%s'\nleave the brackets out", p->prefix,
			      p->text, vitals_schemas[selector->table].name);
	memcpy(selector->pattern, p->word, p->length);
	return 0;
}

static int set_table(const struct parse *p)
{
	BUF(names, NAMES_SIZE);

	for (u32 table = 0; table < VITALS_TABLES; table++) {
		p->selector->table = table;
		if (is_word(p, vitals_schemas[table].name))
			return 0;
		buf_printf(&names, ", %s", vitals_schemas[table].name);
	}
	return misuse("%s%s: there are no vitals called '%.*s'\nuse one of: load%s", p->prefix,
		      p->text, p->length, p->word, names.text);
}

static int set_column(const struct parse *p)
{
	struct vitals_selector *selector = p->selector;
	const struct vitals_schema *schema = &vitals_schemas[selector->table];
	BUF(names, NAMES_SIZE);

	selector->column = CPU_BUSY;
	if (selector->table == VITALS_CPU) {
		if (is_word(p, "busy"))
			return 0;
		buf_puts(&names, ", busy");
	}
	for (selector->column = 0; selector->column < schema->nr_columns; selector->column++) {
		const char *name = schema->columns[selector->column].name;

		if (is_word(p, name) ||
		    (!p->length && (schema->nr_columns == 1 || selector->table == VITALS_WATCH)))
			return 0;
		buf_printf(&names, ", %s", name);
	}
	return misuse("%s%s: '%s' has no reading called '%.*s'\nafter a dot, use one of: %s",
		      p->prefix, p->text, schema->name, p->length, p->word, names.text + 2);
}

static int take_brackets(struct parse *p, const char **cursor)
{
	const char *end = strrchr(*cursor, ']');

	if (!scan_literal(cursor, "["))
		return 0;
	if (!end)
		return misuse("%s%s: a ] is missing\nwrite TABLE[NAME].COLUMN", p->prefix, p->text);
	p->word = *cursor;
	p->length = (int)(end - *cursor);
	*cursor = end + 1;
	return set_pattern(p);
}

int selector_parse(struct vitals_selector *selector, const char *prefix, const char **cursor,
		   bool needs_column)
{
	struct parse p = { selector, prefix, *cursor };
	int error = 0;

	*selector = (struct vitals_selector){ .table = VITALS_SYSTEM, .column = ANY_COLUMN };
	scan_blanks(cursor);
	take_word(&p, cursor);
	if (!is_word(&p, "load")) {
		error = set_table(&p) ?: take_brackets(&p, cursor);
		p.length = 0;
		if (scan_literal(cursor, "."))
			take_word(&p, cursor);
	}
	/* watch.NAME is short for watch[NAME].value. */
	if (!error && selector->table == VITALS_WATCH && p.length && !selector->pattern[0] &&
	    !is_word(&p, "value") && !is_word(&p, "lowest")) {
		error = set_pattern(&p);
		p.length = 0;
	}
	*cursor += strspn(*cursor, " \t\r\n");
	return error ?: p.length || needs_column ? set_column(&p) : 0;
}

bool selector_admits(const struct vitals_selector *selector, u32 id, const char *name)
{
	bool has_number = id || selector->table == VITALS_CPU || selector->table == VITALS_THERMAL;
	const char *pattern = selector->pattern;
	u64 number;

	return !*pattern || glob_matches(pattern, name) || !strcmp(pattern, name) ||
	       (has_number && parse_number(pattern, &number) && number == id);
}

const struct vitals_column *vitals_column(enum vitals_table table, unsigned int column)
{
	static const struct vitals_column busy = { "busy", KIND_COUNTER, UNIT_MS };

	return column == CPU_BUSY ? &busy : &vitals_schemas[table].columns[column];
}
