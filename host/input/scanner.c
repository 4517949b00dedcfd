/* SPDX-License-Identifier: MIT */
#include <glib.h>
#include <string.h>

#include "core/block/armor.h"
#include "host/input/scanner.h"

/* The input is searched twice at once: as it is, and as what its armored lines decode to. */
struct channel {
	GByteArray *held;
	u64 offset; /* of the held bytes; for armor, of the last line that began a block */
	struct block_header previous;
	struct junk junk;
};

struct scanner {
	found_fn *take;
	void *context;
	struct scan_summary summary;
	struct channel binary, armored, *latest;
	size_t mark_length; /* how much of ARMOR_MARK has been seen */
	u64 line_offset;
	size_t nr_digits;
	char digits[ARMOR_LINE_DIGITS];
};

static bool is_blank(u8 byte)
{
	return byte == 0 || byte == 0xff;
}

static bool is_console_text(u8 byte)
{
	return byte >= ' ' || (byte >= '\a' && byte <= '\r') || byte == '\033';
}

static void add_junk(struct junk *junk, const u8 *bytes, size_t size)
{
	size_t first = 0, end = size;

	/* Most of a young ring is blank. */
	if (is_blank(bytes[0]) && !memcmp(bytes, bytes + 1, size - 1))
		first = size;
	while (first < size && is_blank(bytes[first]))
		first++;
	while (end > first && is_blank(bytes[end - 1]))
		end--;

	if (!junk->dirty)
		junk->leading_blanks += first;
	if (end > first)
		junk->dirty = junk->size + end - junk->leading_blanks;
	junk->erased |= !junk->size && bytes[0] == 0xff;
	junk->binary |= !junk->size && bytes[0] == (u8)BLOCK_SYNC;
	for (size_t i = first; i < end && !junk->binary; i++)
		junk->binary = !is_console_text(bytes[i]);
	junk->size += size;
}

static void note_bad_header(struct scanner *scanner, struct channel *channel,
			    const struct block_header *header, int error)
{
	if (error == -EPROTONOSUPPORT && header->version > FORMAT_VERSION)
		scanner->summary.newer_version = header->version;
	if (!scanner->summary.bad_header_version)
		scanner->summary.bad_header_version = header->version;
	if (!channel->junk.bad_header.sync)
		channel->junk.bad_header = *header;
	if (header->recording == channel->previous.recording &&
	    block_is_newer(header, &channel->previous))
		channel->junk.claimed += min(block_size(header), BLOCK_MAX);
}

static void deliver(struct scanner *scanner, struct channel *channel,
		    const struct block_header *header, size_t at)
{
	struct found found = {
		.header = *header,
		.payload = channel->held->data + at + sizeof(*header),
		.offset = channel->offset + (channel == &scanner->binary ? at : 0),
		.before = channel->junk,
	};

	channel->previous = *header;
	channel->junk = (struct junk){};
	scanner->latest = channel;
	scanner->take(scanner->context, &found);
}

static void search(struct scanner *scanner, struct channel *channel, bool at_end)
{
	size_t at = 0;

	while (at < channel->held->len) {
		const u8 *bytes = channel->held->data + at, *next;
		size_t left = channel->held->len - at;
		struct block_header header = {};
		int size = block_check(bytes, left, &header);

		if (size > 0) {
			if (!block_is_guard(&header))
				deliver(scanner, channel, &header, at);
			at += size;
			continue;
		}
		if (size == -EAGAIN && !at_end)
			break;
		if (header.sync == BLOCK_SYNC)
			note_bad_header(scanner, channel, &header, size);
		next = memchr(bytes + 1, (u8)BLOCK_SYNC, left - 1);
		left = next ? (size_t)(next - bytes) : left;
		add_junk(&channel->junk, bytes, left);
		at += left;
	}
	g_byte_array_remove_range(channel->held, 0, at);
	if (channel == &scanner->binary)
		channel->offset += at;
}

static void end_line(struct scanner *scanner)
{
	u8 bytes[ARMOR_LINE_BYTES + 3];
	struct block_header header = {};
	guint saved = 0;
	int state = 0;
	size_t size = g_base64_decode_step(scanner->digits, scanner->nr_digits, bytes, &state,
					   &saved);

	scanner->mark_length = scanner->nr_digits = 0;
	block_check(bytes, size, &header);
	/* A new block: the one before has had all its lines. */
	if (header.sync == BLOCK_SYNC) {
		search(scanner, &scanner->armored, true);
		scanner->armored.offset = scanner->line_offset;
	}
	g_byte_array_append(scanner->armored.held, bytes, size);
	search(scanner, &scanner->armored, false);
}

static void take_character(struct scanner *scanner, char c, u64 offset)
{
	if (scanner->mark_length == ARMOR_MARK_LENGTH) {
		if (g_ascii_isalnum(c) || c == '+' || c == '/' || c == '=') {
			scanner->digits[scanner->nr_digits++] = c;
			if (scanner->nr_digits == ARMOR_LINE_DIGITS)
				end_line(scanner);
			return;
		}
		end_line(scanner);
	}
	if (c == ARMOR_MARK[0]) {
		scanner->mark_length = 1;
		scanner->line_offset = offset;
	} else {
		scanner->mark_length = c == ARMOR_MARK[scanner->mark_length] ?
					       scanner->mark_length + 1 :
					       0;
	}
}

static void find_lines(struct scanner *scanner, const char *text, size_t size)
{
	for (const char *at = text, *end = text + size; at < end; at++) {
		if (!scanner->mark_length && !(at = memchr(at, ARMOR_MARK[0], end - at)))
			return;
		/* Passing over NULs is all that it takes to read a log saved as UTF-16. */
		if (*at)
			take_character(scanner, *at, scanner->summary.size + (at - text));
	}
}

struct scanner *scanner_new(found_fn *take, void *context)
{
	struct scanner *scanner = g_new0(struct scanner, 1);

	scanner->take = take;
	scanner->context = context;
	scanner->binary.held = g_byte_array_new();
	scanner->armored.held = g_byte_array_new();
	scanner->latest = &scanner->binary;
	return scanner;
}

void scanner_feed(struct scanner *scanner, const void *bytes, size_t size)
{
	for (size_t piece; size; bytes = (const u8 *)bytes + piece, size -= piece) {
		piece = min(size, 64 * KIB);
		g_byte_array_append(scanner->binary.held, bytes, piece);
		search(scanner, &scanner->binary, false);
		find_lines(scanner, bytes, piece);
		scanner->summary.size += piece;
		scanner->summary.last_byte = ((const u8 *)bytes)[piece - 1];
	}
}

void scanner_finish(struct scanner *scanner, struct scan_summary *summary)
{
	end_line(scanner);
	search(scanner, &scanner->armored, true);
	search(scanner, &scanner->binary, true);
	*summary = scanner->summary;
	summary->tail = scanner->latest->junk;
	g_byte_array_unref(scanner->binary.held);
	g_byte_array_unref(scanner->armored.held);
	g_free(scanner);
}
