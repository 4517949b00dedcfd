// SPDX-License-Identifier: MIT
#include "core/lib/glob.h"

#include <ctype.h>
#include <string.h>

static int fold(char c, bool any_case)
{
	return any_case ? tolower((u8)c) : (u8)c;
}

/* Steps past one element of @pattern that is no star, if it takes @c. Else returns NULL. */
static const char *take(const char *pattern, int c, bool any_case)
{
	bool negated = *pattern == '[' && (pattern[1] == '!' || pattern[1] == '^'), found = false;
	const char *set = pattern + 1 + negated;
	const char *end = *pattern == '[' && *set ? strchr(set + 1, ']') : NULL;

	if (!end)
		return *pattern == '?' || fold(*pattern, any_case) == c ? pattern + 1 : NULL;
	for (; set < end; set++) {
		int low = fold(*set, any_case);

		if (set[1] == '-' && set + 2 < end)
			set += 2;
		found |= c >= low && c <= fold(*set, any_case);
	}
	return found != negated ? end + 1 : NULL;
}

/* Only the last star need ever take more, so the time is at most the product of the lengths. */
static bool matches(const char *pattern, const char *name, bool any_case)
{
	const char *after_star = NULL, *retry = NULL;

	while (*name) {
		if (*pattern == '*') {
			after_star = ++pattern;
			retry = name;
			continue;
		}
		pattern = take(pattern, fold(*name++, any_case), any_case);
		if (pattern)
			continue;
		if (!after_star)
			return false;
		pattern = after_star;
		name = ++retry;
	}
	return !pattern[strspn(pattern, "*")];
}

bool glob_matches(const char *pattern, const char *name)
{
	return matches(pattern, name, false);
}

bool glob_matches_any_case(const char *pattern, const char *name)
{
	return matches(pattern, name, true);
}
