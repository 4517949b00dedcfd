// SPDX-License-Identifier: MIT
/*
 * The parser of tracefs formats, whose lines of interest look like these:
 *
 *	ID: 316
 *	field:__data_loc char[] name;	offset:8;	size:4;	signed:1;
 */
#include <string.h>

#include "core/lib/byte_order.h"
#include "core/lib/scan.h"
#include "core/tracepoint/tracepoint.h"

#define DECLARATION_MAX 256
#define LOC_SIZE	4

static bool is_name_char(char c)
{
	return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static bool is_number_size(u64 size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Whether @type has one of @words, each of which ends with a NUL. */
static bool has_word(const char *type, const char *words)
{
	for (size_t length; (length = strlen(words)); words += length + 1)
		for (const char *at = type; (at = strstr(at, words)); at += length)
			if ((at == type || !is_name_char(at[-1])) && !is_name_char(at[length]))
				return true;
	return false;
}

/* The size of an element where the format gives no count to divide by. */
static u8 size_of_type(const char *type)
{
	if (has_word(type, "u64\0s64\0__u64\0uint64_t\0"))
		return sizeof(u64);
	if (has_word(type, "u32\0s32\0__u32\0uint32_t\0int\0"))
		return sizeof(u32);
	return has_word(type, "u16\0s16\0__u16\0uint16_t\0short\0") ? sizeof(u16) : 1;
}

/* @count is what followed the name's bracket, or NULL if it had none. */
static void classify(struct tracepoint_field *field, const char *type, const char *count)
{
	u64 nr;

	if (field->size == LOC_SIZE && has_word(type, "__data_loc\0"))
		field->kind = TRACEPOINT_DATA_LOC;
	else if (field->size == LOC_SIZE && has_word(type, "__rel_loc\0"))
		field->kind = TRACEPOINT_REL_LOC;
	else if (count || !is_number_size(field->size))
		field->kind = TRACEPOINT_ARRAY;

	field->is_pointer = strchr(type, '*');
	field->element_size = 1;
	if (field->kind == TRACEPOINT_NUMBER) {
		field->is_int = !field->is_pointer && !has_word(type, "unsigned\0long\0") &&
				has_word(type, "int\0pid_t\0clockid_t\0__s32\0");
		return;
	}

	field->is_text = !field->is_pointer && has_word(type, "char\0") &&
			 !has_word(type, "unsigned\0");
	if (count && scan_number(&count, 10, &nr) && *count == ']' && nr && nr <= field->size &&
	    is_number_size(field->size / (u32)nr))
		field->element_size = field->size / (u32)nr;
	else
		field->element_size = size_of_type(type);
	if (HAS_SWAPPING && field->element_size == 1)
		field->holds_longs = has_word(type, "long\0cpumask_t\0");
}

static const char *keep_name(struct tracepoint_store *store, const char *name)
{
	size_t size = strlen(name) + 1;
	char *kept;

	/* The end of a longer name will do. */
	for (size_t end = 0, other; end < store->names_used;) {
		other = strlen(store->names + end) + 1;
		end += other;
		if (other >= size && !strcmp(store->names + end - size, name))
			return store->names + end - size;
	}
	if (size > store->max_names - store->names_used)
		return NULL;
	kept = memcpy(store->names + store->names_used, name, size);
	store->names_used += size;
	return kept;
}

/* Cuts @declaration, in place, into type, name and count. */
static int parse_declaration(struct tracepoint_field *field, char *declaration, size_t length,
			     struct tracepoint_store *store)
{
	char *name = declaration + length;
	char *count = NULL;

	if (length && name[-1] == ']') {
		name = strrchr(declaration, '[');
		if (!name)
			return -EBADMSG;
		*name = '\0';
		count = name + 1;
	}
	while (name > declaration && is_name_char(name[-1]))
		name--;
	if (!*name)
		return -EBADMSG;

	field->name = keep_name(store, name);
	if (!field->name)
		return -ENOSPC;
	*name = '\0';
	classify(field, declaration, count);
	return 0;
}

static bool scan_property(const char **cursor, const char *key, u16 *value)
{
	u64 number;

	scan_blanks(cursor);
	if (!scan_literal(cursor, key) || !scan_number(cursor, 10, &number) || number > UINT16_MAX)
		return false;
	scan_literal(cursor, ";");
	*value = number;
	return true;
}

static int parse_field(const char *line, struct tracepoint_store *store)
{
	struct tracepoint_field field = { 0 };
	char declaration[DECLARATION_MAX];
	size_t length = strcspn(line, ";\n");
	const char *cursor = line + length;
	u16 is_signed = 0;
	int error;

	if (length >= sizeof(declaration) || !scan_literal(&cursor, ";") ||
	    !scan_property(&cursor, "offset:", &field.offset) ||
	    !scan_property(&cursor, "size:", &field.size))
		return -EBADMSG;
	scan_property(&cursor, "signed:", &is_signed);
	field.is_signed = is_signed;

	memcpy(declaration, line, length);
	declaration[length] = '\0';
	error = parse_declaration(&field, declaration, length, store);
	if (error)
		return error;
	if (store->nr_fields == store->max_fields)
		return -ENOSPC;
	store->fields[store->nr_fields++] = field;
	return 0;
}

int tracepoint_parse(struct tracepoint *tracepoint, const char *text,
		     struct tracepoint_store *store)
{
	struct tracepoint_store grown = *store;
	size_t nr_fields = 0;
	u16 id = 0;

	while (text && !scan_literal(&text, "print fmt:")) {
		scan_blanks(&text);
		scan_property(&text, "ID:", &id);
		if (scan_literal(&text, "field:") && nr_fields < TRACEPOINT_MAX_FIELDS) {
			int error = parse_field(text, &grown);

			if (error)
				return error;
			nr_fields++;
		}
		text = strchr(text, '\n');
		if (text)
			text++;
	}
	if (!nr_fields)
		return -EBADMSG;

	*tracepoint = (struct tracepoint){ store->fields + store->nr_fields, nr_fields, id };
	*store = grown;
	return 0;
}
