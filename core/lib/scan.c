// SPDX-License-Identifier: MIT
#include "core/lib/scan.h"

/* A quantity's name, and how many of the one before it make it up. */
struct unit {
	char name[4];
	u16 factor;
};

static const struct unit size_units[] = {
	{ "b", 1 },   { "k", 1024 }, { "kb", 1 }, { "kib", 1 }, { "m", 1024 }, { "mb", 1 },
	{ "mib", 1 }, { "g", 1024 }, { "gb", 1 }, { "gib", 1 }, { "", 0 },
};

static const struct unit time_units[] = {
	{ "ns", 1 }, { "us", 1000 }, { "ms", 1000 }, { "s", 1000 }, { "sec", 1 },
	{ "m", 60 }, { "min", 1 },   { "h", 60 },    { "d", 24 },   { "", 0 },
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static char lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Above any base if @c is no digit. */
static unsigned int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	return lower(c) >= 'a' ? lower(c) - 'a' + 10 : 99;
}

void scan_blanks(const char **cursor)
{
	while (is_blank(**cursor))
		++*cursor;
}

bool scan_literal(const char **cursor, const char *literal)
{
	const char *at = *cursor;

	while (*literal)
		if (*at++ != *literal++)
			return false;
	*cursor = at;
	return true;
}

bool scan_number(const char **cursor, unsigned int base, u64 *value)
{
	const char *at = *cursor;
	u64 sum = 0;

	scan_blanks(&at);
	if (!base)
		base = scan_literal(&at, "0x") || scan_literal(&at, "0X") ? 16 : 10;
	if (digit_value(*at) >= base)
		return false;
	for (; digit_value(*at) < base; at++)
		if (__builtin_mul_overflow(sum, base, &sum) ||
		    __builtin_add_overflow(sum, digit_value(*at), &sum))
			return false;
	*value = sum;
	*cursor = at;
	return true;
}

bool scan_thousandths(const char **cursor, s64 *value)
{
	const char *at = *cursor;
	bool negative = scan_literal(&at, "-");
	u64 sum;

	if (!scan_number(&at, 10, &sum) || sum >= INT64_MAX / 1000)
		return false;
	sum *= 1000;
	if (scan_literal(&at, "."))
		for (u32 worth = 100; digit_value(*at) <= 9; at++, worth /= 10)
			sum += (u64)worth * digit_value(*at);
	*value = negative ? -(s64)sum : (s64)sum;
	*cursor = at;
	return true;
}

size_t scan_word(const char **cursor)
{
	size_t length = 0;

	scan_blanks(cursor);
	for (; **cursor && **cursor != '\n' && !is_blank(**cursor); ++*cursor)
		length++;
	return length;
}

bool scan_range(const char **cursor, u32 *first, u32 *last)
{
	const char *at = *cursor;
	u64 low, high;

	if (!scan_number(&at, 10, &low))
		return false;
	high = low;
	if (scan_literal(&at, "-") && !scan_number(&at, 10, &high))
		return false;
	if (high < low || high > INT32_MAX)
		return false;
	scan_literal(&at, ",");
	*first = low;
	*last = high;
	*cursor = at;
	return true;
}

bool parse_number(const char *text, u64 *value)
{
	return scan_number(&text, 0, value) && !*text;
}

/* The size of the unit that is all of @text; 0 if there is none. */
static u64 find_unit(const struct unit *unit, const char *text)
{
	for (u64 size = 1; unit->factor; unit++) {
		size_t i = 0;

		size *= unit->factor;
		while (text[i] && lower(text[i]) == unit->name[i])
			i++;
		if (!text[i] && !unit->name[i])
			return size;
	}
	return 0;
}

static bool parse_quantity(const char *text, const struct unit *units, u64 unit, u64 *value)
{
	const char *point, *end;
	u64 whole = 0, fraction = 0;

	if (!scan_number(&text, 10, &whole) && (*text != '.' || digit_value(text[1]) > 9))
		return false;
	point = text;
	if (*text == '.')
		for (text++; digit_value(*text) <= 9;)
			text++;
	end = text;
	scan_blanks(&text);
	if (*text)
		unit = find_unit(units, text);
	while (end > point + 1)
		fraction = (fraction + digit_value(*--end) * unit) / 10;
	return unit && !__builtin_mul_overflow(whole, unit, value) &&
	       !__builtin_add_overflow(*value, fraction, value) && *value <= INT64_MAX;
}

bool parse_size(const char *text, u64 *bytes)
{
	return parse_quantity(text, size_units, 1, bytes);
}

bool parse_time(const char *text, u64 unit, u64 *nanoseconds)
{
	return parse_quantity(text, time_units, unit, nanoseconds);
}
