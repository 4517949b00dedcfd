// SPDX-License-Identifier: MIT
/* Values out of a tracepoint's payload, which may be shorter than its format says. */
#include <string.h>

#include "core/lib/byte_order.h"
#include "core/lib/scan.h"
#include "core/tracepoint/tracepoint.h"

bool tracepoint_field_is_common(const struct tracepoint_field *field)
{
	const char *name = field->name;

	return scan_literal(&name, "common_");
}

const struct tracepoint_field *tracepoint_field(const struct tracepoint *tracepoint,
						const char *name)
{
	for (unsigned int i = 0; tracepoint && i < tracepoint->nr_fields; i++)
		if (!strcmp(tracepoint->fields[i].name, name))
			return &tracepoint->fields[i];
	return NULL;
}

static u64 load(struct bytes bytes, size_t offset, size_t size, bool is_signed)
{
	u64 value, sign;

	if (!size || size > sizeof(value) || offset + size > bytes.size)
		return 0;
	value = load_bytes(bytes.at + offset, size);
	sign = is_signed ? BIT(8 * size - 1) : 0;
	return (value ^ sign) - sign;
}

u64 tracepoint_number(const struct tracepoint_field *field, struct bytes raw)
{
	return field ? load(raw, field->offset, field->size, field->is_signed) : 0;
}

struct bytes tracepoint_bytes(const struct tracepoint_field *field, struct bytes raw)
{
	static const struct bytes none = { (const u8 *)"", 0 };
	u32 offset, size;

	if (!field)
		return none;
	offset = field->offset;
	size = field->size ? field->size : raw.size;
	if (field->kind == TRACEPOINT_DATA_LOC || field->kind == TRACEPOINT_REL_LOC) {
		u32 loc = load(raw, offset, size, false);

		offset = (u16)loc + (field->kind == TRACEPOINT_REL_LOC ? offset + size : 0);
		size = loc >> TRACEPOINT_LOC_SHIFT;
	}
	if (offset >= raw.size)
		return none;
	return (struct bytes){ raw.at + offset, min(size, raw.size - offset) };
}

struct bytes tracepoint_text(const struct tracepoint_field *field, struct bytes raw)
{
	struct bytes text = tracepoint_bytes(field, raw);

	text.size = strnlen((const char *)text.at, text.size);
	return text;
}

u64 tracepoint_element(const struct tracepoint_field *field, struct bytes raw, unsigned int index)
{
	if (!field)
		return 0;
	return load(tracepoint_bytes(field, raw), (size_t)index * field->element_size,
		    field->element_size, field->is_signed);
}
