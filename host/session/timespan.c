// SPDX-License-Identifier: MIT
#include "host/session/timespan.h"

#include <glib.h>
#include <string.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"

#define WHOLE (100 * NSEC_PER_SEC)

static bool parse_bound(struct bound *bound, char *text)
{
	size_t length = strlen(g_strstrip(text));

	*bound = (struct bound){ length ? ANCHOR_CLOCK : ANCHOR_NONE };
	if (!length)
		return true;
	if (text[length - 1] == '%') {
		text[length - 1] = '\0';
		bound->anchor = ANCHOR_SHARE;
		return !text[strspn(text, "0123456789. ")] &&
		       parse_time(g_strchomp(text), NSEC_PER_SEC, &bound->value) &&
		       bound->value <= WHOLE;
	}
	if (*text == '+' || *text == '-')
		bound->anchor = *text++ == '+' ? ANCHOR_FIRST : ANCHOR_LAST;
	return parse_time(text, NSEC_PER_SEC, &bound->value);
}

/* 10%/2 is the second tenth. */
static bool parse_slice(struct timespan *span, char *size, const char *ordinal)
{
	u64 number;

	if (!parse_bound(&span->end, size) || span->end.anchor != ANCHOR_SHARE ||
	    !span->end.value || !parse_number(ordinal, &number) || !number ||
	    number > WHOLE / span->end.value)
		return false;
	span->start = (struct bound){ ANCHOR_SHARE, span->end.value * (number - 1) };
	span->end.value *= number;
	return true;
}

static bool parse_span(struct timespan *span, char *text)
{
	char *cut = strchr(text, ','), *percent = strchr(text, '%'), separator;

	if (!cut && percent)
		cut = strpbrk(percent, "-/");
	if (!cut)
		return false;
	separator = *cut;
	*cut++ = '\0';
	if (separator == '/')
		return parse_slice(span, text, cut);
	return parse_bound(&span->start, text) && parse_bound(&span->end, cut);
}

int timespan_parse(struct timespan *span, const char *text)
{
	g_autofree char *copy = g_strdup(text);
	const struct bound *start = &span->start, *end = &span->end;

	if (!parse_span(span, copy))
		return misuse(
			"bad value '%s' for --time\n"
			"give START,END, of which either may be empty: in seconds as 'script' shows them,\n"
			"from the first sample (+1s,+2.5s), from the last (-500ms,) or as shares (25%%,50%%)",
			text);
	if (start->anchor == end->anchor &&
	    (start->anchor == ANCHOR_LAST ? start->value < end->value : start->value > end->value))
		return misuse("--time '%s' ends before it starts", text);
	return 0;
}

static u64 time_of(const struct bound *bound, u64 first, u64 last, u64 open)
{
	u64 length = last - first;

	switch (bound->anchor) {
	case ANCHOR_CLOCK:
		return bound->value;
	case ANCHOR_FIRST:
		return first + min(bound->value, NEVER - first);
	case ANCHOR_LAST:
		return last - min(bound->value, last);
	case ANCHOR_SHARE:
		return first + (u64)((long double)bound->value / WHOLE * length);
	default:
		return open;
	}
}

void timespan_apply(const struct timespan *span, u64 *first, u64 *last)
{
	u64 start = time_of(&span->start, *first, *last, 0);

	*last = time_of(&span->end, *first, *last, NEVER);
	*first = start;
}
