// SPDX-License-Identifier: MIT
/* A value of the vitals as text. */
#include "core/vitals/vitals.h"

#define MS_PER_MINUTE 60000ull

/* @value / @unit, with one decimal. */
static void put_tenths(struct buf *text, u64 value, u64 unit, const char *suffix)
{
	u64 tenths = value / unit * 10 + (value % unit * 10 + unit / 2) / unit;

	buf_printf(text, "%llu.%llu%s", tenths / 10, tenths % 10, suffix);
}

static void put_bytes(struct buf *text, u64 bytes)
{
	static const char suffixes[][2] = { "K", "M", "G", "T", "P" };
	u64 unit = KIB;
	u32 i = 0;

	if (bytes < 1000) {
		buf_printf(text, "%lluB", bytes);
		return;
	}
	for (; bytes / unit >= 1000 && i + 1 < ARRAY_SIZE(suffixes); i++)
		unit *= KIB;
	put_tenths(text, bytes, unit, suffixes[i]);
}

static void put_duration(struct buf *text, u64 ms)
{
	if (ms < MS_PER_MINUTE)
		buf_printf(text, "%llu.%02llus", ms / 1000, ms % 1000 / 10);
	else if (ms < 60 * MS_PER_MINUTE)
		put_tenths(text, ms, MS_PER_MINUTE, "m");
	else if (ms < 48 * MS_PER_MINUTE * 60)
		put_tenths(text, ms, 60 * MS_PER_MINUTE, "h");
	else
		put_tenths(text, ms, 24 * MS_PER_MINUTE * 60, "d");
}

static void put_thousandths(struct buf *text, u64 value)
{
	buf_printf(text, "%llu", value / 1000);
	value %= 1000;
	if (value)
		buf_putc(text, '.');
	for (u32 digit = 100; value; value %= digit, digit /= 10)
		buf_putc(text, (char)('0' + value / digit));
}

void vitals_format(struct buf *text, enum vitals_unit unit, s64 value)
{
	u64 size = value < 0 ? -(u64)value : (u64)value;

	if (value < 0)
		buf_putc(text, '-');
	switch (unit) {
	case UNIT_COUNT:
		buf_printf(text, "%llu", size);
		break;
	case UNIT_BYTES:
		put_bytes(text, size);
		break;
	case UNIT_MS:
		put_duration(text, size);
		break;
	case UNIT_MILLI:
		put_thousandths(text, size);
		break;
	case UNIT_MILLICELSIUS:
		put_tenths(text, size, 1000, "C");
		break;
	case UNIT_KHZ:
		buf_printf(text, "%lluMHz", size / 1000);
		break;
	case UNIT_STATE:
		buf_putc(text, "SRTZD?"[min(size, STATE_BLOCKED + 1)]);
		break;
	}
}
