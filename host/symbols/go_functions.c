// SPDX-License-Identifier: MIT
#include "host/symbols/go_functions.h"

#include "host/symbols/binary_cursor.h"
#include "host/symbols/function_table.h"

#define HEAD_SIZE     8u
#define NR_WORDS      8
#define NONE	      NR_WORDS
#define NAME_SIZE_MAX (16 * KIB)
/* The runtime's moduledata starts with the table's address. These words of it bound the code. */
#define MODULE_LOWEST_PC 20

/*
 * After the magic number, two zeros, the size of an instruction and that of a word, come words. The
 * first counts the functions. These are the indexes of the others, which changed with Go's version.
 */
static const struct version {
	u32 magic;
	u8 text;      /* the address from which functions count, in 32 bits; else they are words */
	u8 names;     /* an offset from the magic number */
	u8 functions; /* likewise; else they follow the count */
} versions[] = {
	{ 0xfffffffb, NONE, NONE, NONE }, /* Go 1.2 */
	{ 0xfffffffa, NONE, 2, 6 },	  /* 1.16 */
	{ 0xfffffff0, 2, 3, 7 },	  /* 1.18 */
	{ 0xfffffff1, 2, 3, 7 },	  /* 1.20 */
};

struct table {
	u64 address, nr, text;
	bool lacks_text;
	unsigned int field_size;
	struct cursor index; /* for each function its start and the offset of its details */
	struct cursor details, names;
};

static struct cursor skipping(struct cursor cursor, u64 size)
{
	take(&cursor, size);
	return cursor;
}

static u64 start_of(const struct table *table, u64 function)
{
	struct cursor entry = skipping(table->index, function * 2 * table->field_size);

	return table->text + take_number(&entry, table->field_size);
}

/* The details of a function repeat its start, which tells a table from bytes that look like one. */
static const char *name_of(const struct table *table, u64 function)
{
	struct cursor entry = skipping(table->index, function * 2 * table->field_size);
	u64 start = take_number(&entry, table->field_size);
	struct cursor details = skipping(table->details, take_number(&entry, table->field_size));
	struct cursor name;
	const char *text;

	if (take_number(&details, table->field_size) != start)
		return NULL;
	name = skipping(table->names, take_u32(&details));
	name.left = min(name.left, NAME_SIZE_MAX);
	text = take_string(&name);
	return details.overrun || !*text ? NULL : text;
}

/* From Go 1.26, the table itself does not say where the code starts. */
static u64 text_by_module(const struct binary *binary, const struct table *table)
{
	u64 first = start_of(table, 0), size = start_of(table, table->nr) - first;
	unsigned int word = binary->word_size;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		struct cursor rest = binary_cursor(binary, segment.p_vaddr);

		while (segment.p_type == PT_LOAD && segment.p_flags & PF_W && rest.left) {
			struct cursor bounds = skipping(rest, (u64)MODULE_LOWEST_PC * word);
			u64 lowest = take_number(&bounds, word);

			if (take_number(&rest, word) == table->address &&
			    take_number(&bounds, word) - lowest == size)
				return lowest - first;
		}
	}
	return 0;
}

static bool read_table(const struct binary *binary, u64 address, struct table *table)
{
	const struct version *version = versions;
	struct cursor all = binary_cursor(binary, address), head = all;
	u32 magic = take_u32(&head);
	u64 words[NR_WORDS + 1] = { 0 };

	while (version->magic != magic)
		if (++version == versions + ARRAY_SIZE(versions))
			return false;
	if (take_number(&head, 2) || !take_number(&head, 1) ||
	    take_number(&head, 1) != binary->word_size)
		return false;
	for (int i = 0; i < NR_WORDS; i++)
		words[i] = take_number(&head, binary->word_size);

	*table = (struct table){
		.nr = words[0],
		.text = words[version->text],
		.field_size = version->text == NONE ? binary->word_size : sizeof(u32),
		.index = skipping(all, words[version->functions] ?: HEAD_SIZE + binary->word_size),
		.details = skipping(all, words[version->functions]),
		.names = skipping(all, words[version->names]),
	};
	table->lacks_text = version->text != NONE && !table->text;
	table->address = address;
	return table->nr && table->nr <= table->index.left / 2 / table->field_size &&
	       name_of(table, 0);
}

/* A C linker may merge the table into another section, and sstrip leaves none. */
static bool search_table(const struct binary *binary, struct table *table)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		struct bytes bytes = binary_bytes(binary, segment.p_vaddr);

		for (u64 at = 0; segment.p_type == PT_LOAD && at + HEAD_SIZE < bytes.size;
		     at += sizeof(u32))
			if (bytes.at[at + 1] == 0xff && bytes.at[at + 2] == 0xff &&
			    read_table(binary, segment.p_vaddr + at, table))
				return true;
	}
	return false;
}

void go_functions_add(struct binary *binary, GArray *symbols)
{
	GElf_Shdr header;
	bool has_section = binary_section(binary, ".gopclntab", &header);
	bool is_go = has_section || binary_section(binary, ".go.buildinfo", &header);
	struct table table;
	bool found;

	if (!is_go && elf_nextscn(binary->elf, NULL))
		return;
	found = has_section ? read_table(binary, header.sh_addr, &table) :
			      search_table(binary, &table);
	if (found && table.lacks_text) {
		table.text = text_by_module(binary, &table);
		found = table.text;
	}
	if (!found) {
		if (is_go)
			binary_unread(binary, "its table of Go functions is damaged, or of an "
					      "unknown form: build it without -ldflags=-s");
		return;
	}
	for (u64 i = 0; i < table.nr; i++) {
		struct symbol symbol = { start_of(&table, i), start_of(&table, i + 1),
					 name_of(&table, i), BINDING_LOCAL };

		if (symbol.name && symbol.start < symbol.end)
			g_array_append_val(symbols, symbol);
	}
}
