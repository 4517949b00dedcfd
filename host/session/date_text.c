// SPDX-License-Identifier: MIT
#include "host/session/date_text.h"

#include <glib.h>
#include <string.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"

#define DATE_PATTERN                                                                          \
	"^(\\d{4}-\\d\\d-\\d\\d)(?:(?:T| +)(\\d\\d?)(:\\d\\d)?(?:(:\\d\\d)(\\.\\d{1,9})?)?)?" \
	" *(?:Z|UTC|([+-]\\d\\d(?::?\\d\\d)?))?$"

enum {
	DAY = 1,
	HOUR,
	MINUTE,
	SECOND,
	FRACTION,
	OFFSET,
	NR_PARTS
};

/* GLib checks the calendar, but takes only whole dates. */
static bool parse_iso(u64 *date, const char *text)
{
	g_autoptr(GRegex) pattern = g_regex_new(DATE_PATTERN, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	const char *parts[NR_PARTS] = { NULL, NULL, "0", ":00", ":00", ".0", "Z" };
	g_auto(GStrv) found = NULL;
	g_autofree char *whole = NULL, *fraction = NULL;
	g_autoptr(GDateTime) parsed = NULL;
	s64 seconds;

	if (!g_regex_match(pattern, text, 0, &match))
		return false;
	found = g_match_info_fetch_all(match);
	for (unsigned int i = 0; found[i]; i++)
		parts[i] = *found[i] ? found[i] : parts[i];
	whole = g_strconcat(parts[DAY], parts[HOUR][1] ? "T" : "T0", parts[HOUR], parts[MINUTE],
			    parts[SECOND], parts[OFFSET], NULL);
	fraction = g_strconcat("0", parts[FRACTION], NULL);
	parsed = g_date_time_new_from_iso8601(whole, NULL);
	if (!parsed || !parse_time(fraction, NSEC_PER_SEC, date))
		return false;
	seconds = g_date_time_to_unix(parsed);
	if (seconds < 0)
		*date = 0;
	else
		*date += min((u64)seconds, NEVER / NSEC_PER_SEC - 1) * NSEC_PER_SEC;
	return true;
}

int date_parse(u64 *date, const char *option, const char *text)
{
	g_autofree char *upper = g_strstrip(g_ascii_strup(text, -1));

	if (*upper == '@' ? parse_time(upper + 1, NSEC_PER_SEC, date) : parse_iso(date, upper))
		return 0;
	return misuse(
		"bad value '%s' for --%s\n"
		"give a date in UTC, as 2026-01-31, '2026-01-31 14:30' or 2026-01-31T14:30:05.5Z;\n"
		"one with an offset, as 2026-01-31T15:30+01:00; or seconds since 1970, as @1769869800",
		text, option);
}
