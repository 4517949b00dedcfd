// SPDX-License-Identifier: MIT
/* Walks the entries of a trace buffer's page. */
#include <string.h>

#include "core/ftrace/buffer_page.h"
#include "core/lib/scan.h"

#define WORD	      4
#define PAGE_SIZE_MAX (1 * MIB)
/* An absolute time stamp has this many bits, and the rest stay as they were. */
#define STAMP_BITS (FTRACE_DELTA_BITS + 32)

/* Lines are like "field: local_t commit;  offset:8;  size:8;", and a size may exceed 16 bits. */
static bool find_field(const char *text, const char *name, u64 *offset, u64 *size)
{
	text = strstr(text, name);
	text = text ? strstr(text, "offset:") : NULL;
	if (!text || !scan_literal(&text, "offset:") || !scan_number(&text, 10, offset))
		return false;
	text = strstr(text, "size:");
	return text && scan_literal(&text, "size:") && scan_number(&text, 10, size) &&
	       *offset <= UINT8_MAX && *size <= PAGE_SIZE_MAX;
}

int ftrace_page_layout_parse(struct ftrace_page_layout *layout, const char *text)
{
	u64 time, time_size, commit, long_size, data, data_size;

	if (!find_field(text, " timestamp;", &time, &time_size) ||
	    !find_field(text, " commit;", &commit, &long_size) ||
	    !find_field(text, " data;", &data, &data_size))
		return -EBADMSG;
	if (time_size != sizeof(u64) || (long_size != sizeof(u32) && long_size != sizeof(u64)) ||
	    time + time_size > data || commit + long_size > data)
		return -EBADMSG;
	*layout = (struct ftrace_page_layout){
		.size = data + data_size,
		.time_offset = time,
		.commit_offset = commit,
		.data_offset = data,
		.long_size = long_size,
	};
	return 0;
}

static u32 word_at(const u8 *at)
{
	u32 word;

	memcpy(&word, at, sizeof(word));
	return word;
}

int ftrace_page_open(struct ftrace_page *page, const struct ftrace_page_layout *layout,
		     const void *bytes, size_t size)
{
	const u8 *start = bytes;
	u32 commit, length;

	*page = (struct ftrace_page){ .at = start, .end = start };
	if (size < layout->data_offset)
		return -EBADMSG;
	size -= layout->data_offset;
	/* The upper half of a 64-bit commit is only the sign of the flags. */
	commit = word_at(start + layout->commit_offset + LOW_HALF * (layout->long_size - WORD));
	length = commit & (FTRACE_MISSED_STORED - 1);
	if (length > size)
		return -EBADMSG;

	memcpy(&page->time, start + layout->time_offset, sizeof(page->time));
	page->at = start + layout->data_offset;
	page->end = page->at + length;
	page->missed = commit & FTRACE_MISSED_EVENTS;
	if (commit & FTRACE_MISSED_STORED && size - length >= layout->long_size)
		page->nr_missed = load_bytes(page->end, layout->long_size);
	return 0;
}

static u64 absolute_time(u64 stamp, u64 previous)
{
	u64 high = previous >> STAMP_BITS << STAMP_BITS;

	stamp |= high;
	return high && stamp < previous ? stamp + BIT(STAMP_BITS) : stamp;
}

int ftrace_page_next(struct ftrace_page *page)
{
	while (page->end - page->at >= WORD) {
		const u8 *body = page->at + WORD;
		size_t room = page->end - body;
		u32 type = word_at(page->at) >> FTRACE_TYPE_SHIFT & (BIT(FTRACE_TYPE_BITS) - 1);
		u64 delta = word_at(page->at) >> FTRACE_DELTA_SHIFT & (BIT(FTRACE_DELTA_BITS) - 1);
		u32 second = room >= WORD ? word_at(body) : 0;
		u32 length = type * WORD;

		if (type == FTRACE_TYPE_PADDING && !delta)
			break;
		if (type == FTRACE_TYPE_LONG || type == FTRACE_TYPE_PADDING) {
			length = second;
		} else if (type > FTRACE_TYPE_PADDING) {
			length = WORD;
			delta += (u64)second << FTRACE_DELTA_BITS;
		}
		if (length < WORD || length > room) {
			page->at = page->end;
			/* What pads a page to its end may reach past the data. */
			return type == FTRACE_TYPE_PADDING ? 0 : -EBADMSG;
		}

		page->at = body + length;
		/* Padding is a discarded entry, and the next delta counts from its time. */
		page->time = type == FTRACE_TYPE_TIME_STAMP ? absolute_time(delta, page->time) :
							      page->time + delta;
		if (type <= FTRACE_TYPE_DATA_MAX) {
			u32 skipped = type == FTRACE_TYPE_LONG ? WORD : 0;

			page->payload = (struct bytes){ body + skipped, length - skipped };
			return 1;
		}
	}
	page->at = page->end;
	return 0;
}
