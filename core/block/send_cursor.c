// SPDX-License-Identifier: MIT
#include "core/block/send_cursor.h"

#include <string.h>

#include "core/block/crc32c.h"
#include "core/lib/scan.h"

#define NR_WORDS (sizeof(struct send_cursor) / sizeof(u32))
#define BOM	 "\xef\xbb\xbf"
#define BLANKS	 " \t\r\n"

struct block_mark block_mark(const struct block_header *header, const void *payload)
{
	return (struct block_mark){ block_position(header), crc32c(payload, header->size) };
}

void cursor_pass(struct send_cursor *cursor, const struct block_header *header, const void *payload,
		 u32 slot)
{
	cursor->last[cursor_tier_of(header->flags)] = block_mark(header, payload);
	if (block_tier(header->flags) == BLOCK_PINNED)
		cursor->slot = slot;
}

bool cursor_is_at_start(const struct send_cursor *cursor)
{
	for (enum cursor_tier tier = 0; tier < NR_CURSOR_TIERS; tier++)
		if (cursor->last[tier].position.recording)
			return false;
	return true;
}

void cursor_format(struct buf *text, const struct send_cursor *cursor)
{
	u32 words[NR_WORDS];

	memcpy(words, cursor, sizeof(words));
	for (size_t i = 0; i < NR_WORDS; i++)
		buf_printf(text, "%x-", words[i]);
	swap_le(words, sizeof(words), sizeof(*words));
	buf_printf(text, "%08x", crc32c(words, sizeof(words)));
}

static bool is_at_end(const char *text)
{
	return !text[strspn(text, BLANKS)];
}

bool cursor_parse(struct send_cursor *cursor, const char *text)
{
	u32 words[NR_WORDS];
	u64 number;

	*cursor = (struct send_cursor){};
	scan_literal(&text, BOM);
	text += strspn(text, BLANKS);
	if (is_at_end(text + (*text == '0')))
		return true;
	for (size_t i = 0; i < NR_WORDS; i++) {
		if (!scan_number(&text, 16, &number) || number > UINT32_MAX ||
		    !scan_literal(&text, "-"))
			return false;
		words[i] = number;
	}
	memcpy(cursor, words, sizeof(words));
	swap_le(words, sizeof(words), sizeof(*words));
	return scan_number(&text, 16, &number) && number == crc32c(words, sizeof(words)) &&
	       is_at_end(text);
}
