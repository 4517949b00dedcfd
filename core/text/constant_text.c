// SPDX-License-Identifier: MIT
#include "core/text/constant_text.h"

#include "core/lib/scan.h"

/* Adds the name that @names has for @wanted, after a bar unless it is the first since @start. */
static bool add_name(struct buf *line, size_t start, const char *names, u64 wanted)
{
	size_t prefix_length = strcspn(names, " ");
	const char *cursor = names + prefix_length;

	for (u64 number = 0; *cursor && number <= wanted; number++) {
		size_t length;

		scan_number(&cursor, 10, &number);
		length = scan_word(&cursor);
		if (number != wanted)
			continue;
		buf_printf(line, "%s%.*s%.*s", line->length > start ? "|" : "", (int)prefix_length,
			   names, (int)length, cursor - length);
		return true;
	}
	return false;
}

void text_constants(struct buf *line, const struct arch_abi *kernel, struct constant_type type,
		    u32 value)
{
	u32 mask = BIT(type.value_width) - 1;
	size_t start = line->length;

	if (add_name(line, start, arch_constants(kernel, type.values), value & mask))
		value &= ~mask;
	for (unsigned int bit = 0; bit < WHOLE_WIDTH; bit++)
		if (value & BIT(bit) &&
		    add_name(line, start, arch_constants(kernel, type.flags), bit))
			value &= ~BIT(bit);
	if (line->length == start)
		buf_printf(line, value && type.flags ? "0x%x" : "%d", value);
	else if (value)
		buf_printf(line, "|0x%x", value);
}
