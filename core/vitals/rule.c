// SPDX-License-Identifier: MIT
/* The text of a rule. */
#include "core/vitals/rule.h"

#include <strings.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"

#define EXAMPLES "such as mem.available<10%%, process[NAME].rss>50M or load>8"

static bool parse_limit(const char *text, enum vitals_unit unit, s64 *limit)
{
	u64 value = 0;
	bool sound;

	if (unit == UNIT_BYTES || unit == UNIT_MS) {
		sound = unit == UNIT_BYTES ? parse_size(text, &value) :
					     parse_time(text, NSEC_PER_SEC, &value);
		*limit = (s64)(unit == UNIT_BYTES ? value : value / NSEC_PER_MSEC);
		return sound;
	}
	if (!scan_thousandths(&text, limit))
		return false;
	scan_blanks(&text);
	if (!strcasecmp(text, unit == UNIT_MILLICELSIUS ? "C" : unit == UNIT_KHZ ? "MHz" : ""))
		text = "";
	return !*text && (*limit >= 0 || unit == UNIT_MILLI || unit == UNIT_MILLICELSIUS);
}

static int take_limit(struct vitals_rule *rule, const char *text)
{
	const struct vitals_column *column = rule_column(rule);
	bool is_time = column->kind == KIND_COUNTER && column->unit == UNIT_MS;
	bool has_whole = column->kind != KIND_COUNTER && rule_whole(rule).table != VITALS_TABLES;
	const char *rest = text;
	BUF(number, 32);

	rule->is_share = scan_thousandths(&rest, &rule->limit) &&
			 !strcmp(rest + strspn(rest, " "), "%");
	if (rule->is_share != is_time && !has_whole)
		return misuse("vitals:%s: '%s' is %s\ngive the limit %s %%", rule->text,
			      column->name,
			      is_time ? "a share of the time" : "no share of anything",
			      is_time ? "in" : "without");
	if (rule->is_share) {
		/* Only a process can use more than one CPU. */
		bool is_bounded = !is_time || rule->of.table != VITALS_PROCESS;

		if (rule->limit < 0 || (is_bounded && rule->limit + rule->above > 100000))
			return misuse("vitals:%s can never fire\ngive a limit between 0 and 100%%",
				      rule->text);
	} else {
		buf_add(&number, text, strcspn(text, "/"));
		rest = text + number.length;
		if (column->kind == KIND_COUNTER)
			scan_literal(&rest, "/s");
		if (*rest || !parse_limit(number.text, column->unit, &rule->limit))
			return misuse(
				"vitals:%s: '%s' is no limit for '%s'\nwrite a rule " EXAMPLES,
				rule->text, text, column->name);
	}
	if (!rule->above && !rule->limit && column->unit != UNIT_MILLICELSIUS &&
	    rule->of.table != VITALS_WATCH)
		return misuse("vitals:%s can never fire\ngive a limit above 0", rule->text);
	return 0;
}

int vitals_rule_parse(struct vitals_rule *rule, const char *text)
{
	BUF(limit, 64);
	int error;

	*rule = (struct vitals_rule){ .text = text };
	error = selector_parse(&rule->of, "vitals:", &text, true);
	if (error)
		return error;
	if (rule->of.table == VITALS_PROCESS && rule->of.column >= PROCESS_STATE)
		return misuse("vitals:%s: '%s' is no quantity\nwrite a rule " EXAMPLES, rule->text,
			      rule_column(rule)->name);
	rule->above = scan_literal(&text, ">");
	if (!rule->above && !scan_literal(&text, "<"))
		return misuse(
			"vitals:%s compares nothing\nquote it for the shell, and write a rule " EXAMPLES,
			rule->text);
	scan_blanks(&text);
	buf_puts(&limit, text);
	while (limit.length && (u8)limit.text[limit.length - 1] <= ' ')
		buf_cut(&limit, limit.length - 1);
	return take_limit(rule, limit.text);
}
