// SPDX-License-Identifier: MIT
#include "host/session/units.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "core/text/constant_text.h"
#include "host/symbols/frame.h"

#define NR_NAMED_SIGNALS 32

#define MINUTE (60 * NSEC_PER_SEC)
#define HOUR   (60 * MINUTE)

static struct phrase PRINTF(1, 2) phrase(const char *format, ...)
{
	struct phrase phrase;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(phrase.text, sizeof(phrase.text), format, arguments);
	va_end(arguments);
	return phrase;
}

struct phrase as_seconds(u64 time, bool nanoseconds)
{
	if (nanoseconds)
		return phrase("%llu.%09llu", time / NSEC_PER_SEC, time % NSEC_PER_SEC);
	return phrase("%llu.%06llu", time / NSEC_PER_SEC, time % NSEC_PER_SEC / NSEC_PER_USEC);
}

static struct phrase three_digits(u64 value, u64 unit, const char *name)
{
	int decimals = (value < 10 * unit) + (value < 100 * unit);

	return phrase("%.*f %s", decimals, (double)value / (double)unit, name);
}

struct phrase as_duration(u64 nanoseconds)
{
	if (nanoseconds >= HOUR)
		return phrase("%llu h %02llu min", nanoseconds / HOUR, nanoseconds % HOUR / MINUTE);
	if (nanoseconds >= 2 * MINUTE)
		return phrase("%llu min %02llu s", nanoseconds / MINUTE,
			      nanoseconds % MINUTE / NSEC_PER_SEC);
	if (nanoseconds >= NSEC_PER_SEC)
		return three_digits(nanoseconds, NSEC_PER_SEC, "s");
	if (nanoseconds >= NSEC_PER_MSEC)
		return three_digits(nanoseconds, NSEC_PER_MSEC, "ms");
	if (nanoseconds >= NSEC_PER_USEC)
		return three_digits(nanoseconds, NSEC_PER_USEC, "us");
	return phrase("%llu ns", nanoseconds);
}

struct phrase as_size(u64 bytes)
{
	const u64 gib = (u64)KIB * MIB;

	if (bytes >= gib)
		return three_digits(bytes, gib, "GiB");
	if (bytes >= MIB)
		return three_digits(bytes, MIB, "MiB");
	return bytes >= KIB ? three_digits(bytes, KIB, "KiB") : as_count(bytes, "byte");
}

struct phrase as_date(u64 nanoseconds)
{
	time_t seconds = (time_t)(nanoseconds / NSEC_PER_SEC);
	char day[sizeof("2026-01-31T23:59:59")];
	struct tm parts;

	strftime(day, sizeof(day), "%FT%T", gmtime_r(&seconds, &parts));
	return phrase("%s.%06lluZ", day, nanoseconds % NSEC_PER_SEC / NSEC_PER_USEC);
}

struct phrase as_short_date(u64 nanoseconds)
{
	return nanoseconds ? phrase("%.19sZ", as_date(nanoseconds).text) : phrase("unknown");
}

struct phrase as_count(u64 count, const char *noun)
{
	return phrase("%llu %s%s", count, noun, count == 1 ? "" : "s");
}

struct phrase as_signal(const struct arch_abi *kernel, unsigned int number)
{
	BUF(name, sizeof("-2147483648"));

	text_constant(&name, kernel, SIGNALS, number);
	return name.text[0] == 'S' ? phrase("%s", name.text) : phrase("signal %u", number);
}

int local_signal(const struct arch_abi *kernel, unsigned int number)
{
	struct phrase name = as_signal(kernel, number);

	for (int local = 1; local < NR_NAMED_SIGNALS; local++)
		if (!strcmp(name.text, as_signal(NULL, local).text))
			return local;
	return 0;
}

char *shell_word(const char *text)
{
	bool is_plain = *text &&
			!text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:@,%")];

	return is_plain ? g_strdup(text) : g_shell_quote(printable(text, SIZE_MAX));
}
