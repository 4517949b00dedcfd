// SPDX-License-Identifier: MIT
#include "host/vitals/sparklines.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "host/vitals/time_axis.h"

#define WIDTH	     100 /* unless a terminal says otherwise */
#define LABEL_MAX    34	 /* a longer one gets a line of its own */
#define NUMBER_WIDTH 9
#define BARS_MIN     12
#define LEVELS	     8
#define TREND_LINES  20
#define TREND_BAR    28
/* A gauge's bars span at least this share of it, so that what is flat looks flat. */
#define RANGE_MIN 0.1
/* Those of a time span at least this percentage, so that what is idle looks idle. */
#define SHARE_MIN 25

static bool has_utf8(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *locale = g_getenv(variables[i]);

		if (locale && *locale)
			return strcasestr(locale, "utf");
	}
	return true;
}

/* The mean of a rate, and the worst of a gauge. */
static double bar_value(const struct trend *trend, const struct extent *extent)
{
	enum vitals_kind kind = trend_column(trend)->kind;

	return kind == KIND_COUNTER ? extent->mean :
	       kind == KIND_LOWEST  ? extent->lowest :
				      extent->highest;
}

/* The height of each bar, from 0 to 1. Rates start at 0. */
static void scale_bars(const struct trend *trend, const struct extent *extents, u32 nr,
		       double *heights)
{
	double bottom = trend_column(trend)->kind == KIND_COUNTER ? 0 : NAN, top = NAN, range;

	for (u32 i = 0; i < nr; i++) {
		bottom = fmin(bottom, bar_value(trend, &extents[i]));
		top = fmax(top, bar_value(trend, &extents[i]));
	}
	range = fmax(top - bottom, fabs(top) * RANGE_MIN);
	if (trend_column(trend)->unit == UNIT_MS)
		range = fmax(range, SHARE_MIN);
	for (u32 i = 0; i < nr; i++)
		heights[i] = (bar_value(trend, &extents[i]) - bottom) / (range > 0 ? range : 1);
}

static void print_numbers(const struct trend *trend, const struct extent *extent)
{
	const double values[] = { extent->lowest, extent->mean, extent->highest };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		BUF(text, 48);

		trend_format(trend, &text, values[i]);
		printf(" %*s", NUMBER_WIDTH - 1, text.text);
	}
}

static void print_headings(int indent, const char *title)
{
	printf("%-*s%*s%*s%*s\n", indent, title, NUMBER_WIDTH, "lowest", NUMBER_WIDTH, "mean",
	       NUMBER_WIDTH, "highest");
}

static void print_period(const struct time_axis *axis, const char *stretch)
{
	const struct vitals_series *all = axis->all;

	printf("%s", as_count(all->readings->len, "reading").text);
	if (all->nr_recordings > 1)
		printf(" in %u recordings", all->nr_recordings);
	printf(", from %s to %s\n", axis_label(axis, 0).text,
	       axis_label(axis, axis->nr_stretches).text);
	printf("Each %s is %s. Dates are in UTC.\n", stretch,
	       as_duration((u64)fmin(axis->length / axis->nr_stretches * NSEC_PER_MSEC, 0x1p63))
		       .text);
}

static int columns_of(const char *text)
{
	int columns = 0;

	for (; *text; text = g_utf8_next_char(text))
		columns += 1 + g_unichar_iswide(g_utf8_get_char(text));
	return columns;
}

static void print_sparkline(const struct time_axis *axis, const struct trend *trend, int indent)
{
	static const char *const blocks[LEVELS] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const signs[LEVELS] = { "_", ".", ":", "-", "=", "+", "*", "#" };
	const char *const *bars = has_utf8() ? blocks : signs;
	g_autofree struct extent *extents = axis_extents(axis, trend);
	g_autofree double *heights = g_new(double, axis->nr_stretches);
	int used = columns_of(trend->label) + 2;

	printf("  %s%s%*s", trend->label, used < indent ? "" : "\n",
	       used < indent ? indent - used : indent, "");
	scale_bars(trend, extents, axis->nr_stretches, heights);
	for (u32 i = 0; i < axis->nr_stretches; i++)
		fputs(isnan(heights[i]) ? " " : bars[lround(heights[i] * (LEVELS - 1))], stdout);
	print_numbers(trend, &extents[axis->nr_stretches]);
	putchar('\n');
}

void print_sparklines(const struct vitals_series *all, const struct section *sections, size_t nr)
{
	struct winsize size = { 0 };
	struct time_axis axis;
	int indent = 0, room;

	for (const struct section *section = sections; section < sections + nr; section++) {
		for (u32 i = 0; i < section->trends->len; i++) {
			int columns =
				columns_of(((struct trend *)section->trends->pdata[i])->label);

			indent = max(indent, min(columns, LABEL_MAX) + 3);
		}
	}
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	room = (size.ws_col ?: WIDTH) - indent - 3 * NUMBER_WIDTH - 1;
	axis_init(&axis, all, max(room, BARS_MIN));
	print_period(&axis, "bar");
	for (const struct section *section = sections; section < sections + nr; section++) {
		if (!section->trends->len)
			continue;
		putchar('\n');
		print_headings(indent + (int)axis.nr_stretches, section->title);
		for (u32 i = 0; i < section->trends->len; i++)
			print_sparkline(&axis, section->trends->pdata[i], indent);
	}
	axis_clear(&axis);
}

void print_trend(const struct vitals_series *all, const struct trend *trend)
{
	const int indent = sizeof("2026-01-31 23:59:59");
	g_autofree struct extent *extents = NULL;
	double heights[TREND_LINES];
	struct time_axis axis;

	axis_init(&axis, all, TREND_LINES);
	extents = axis_extents(&axis, trend);
	scale_bars(trend, extents, axis.nr_stretches, heights);
	printf("%s: ", trend->label);
	print_period(&axis, "line");
	putchar('\n');
	print_headings(indent, "from");
	for (u32 i = 0; i < axis.nr_stretches; i++) {
		printf("%-*s", indent, axis_label(&axis, i).text);
		print_numbers(trend, &extents[i]);
		for (long at = 0; !isnan(heights[i]) && at <= lround(heights[i] * TREND_BAR); at++)
			printf("%s%s", at ? "" : "  ", has_utf8() ? "█" : "#");
		putchar('\n');
	}
	printf("%-*s", indent, "in all");
	print_numbers(trend, &extents[axis.nr_stretches]);
	putchar('\n');
	axis_clear(&axis);
}
