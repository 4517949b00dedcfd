// SPDX-License-Identifier: MIT
#include "host/symbols/dynamic.h"

struct tags {
	u64 basic[DT_NUM];
	u64 gnu_hash, mips_nr_symbols;
};

static struct tags read_tags(const struct binary *binary)
{
	struct tags tags = { 0 };
	struct cursor entries;
	GElf_Phdr segment;

	if (!binary_segment(binary, PT_DYNAMIC, &segment))
		return tags;
	entries = binary_cursor(binary, segment.p_vaddr);
	for (u64 tag; (tag = take_number(&entries, binary->word_size)) != DT_NULL;) {
		u64 value = take_number(&entries, binary->word_size);

		if (tag < DT_NUM)
			tags.basic[tag] = value;
		else if (tag == DT_GNU_HASH)
			tags.gnu_hash = value;
		else if (tag == DT_MIPS_SYMTABNO && binary->machine == EM_MIPS)
			tags.mips_nr_symbols = value;
	}
	return tags;
}

/* The last symbol ends the chain that starts last. */
static u64 count_by_gnu_hash(struct cursor table, unsigned int word_size)
{
	u32 nr_buckets = take_u32(&table), first_hashed = take_u32(&table);
	u64 nr_bloom_words = take_u32(&table), last = 0;

	take(&table, sizeof(u32) + nr_bloom_words * word_size);
	for (u32 i = 0; i < nr_buckets && !table.overrun; i++) {
		u32 chain = take_u32(&table);

		last = max(last, chain);
	}
	if (last < first_hashed)
		return first_hashed;
	take(&table, (last - first_hashed) * sizeof(u32));
	while (!(take_u32(&table) & 1) && !table.overrun)
		last++;
	return last + 1;
}

/* No tag gives the size of the symbol table, except on MIPS, whose GNU hash is of its own kind. */
static u64 count_symbols(const struct binary *binary, const struct tags *tags)
{
	struct cursor hash = binary_cursor(binary, tags->basic[DT_HASH]);

	if (tags->mips_nr_symbols)
		return tags->mips_nr_symbols;
	if (tags->gnu_hash)
		return count_by_gnu_hash(binary_cursor(binary, tags->gnu_hash), binary->word_size);
	take_u32(&hash);
	return tags->basic[DT_HASH] ? take_u32(&hash) : 0;
}

/* A static program has no dynamic section, yet picks some functions at run time. */
static void find_static_relocations(struct dynamic *dynamic)
{
	static const char *const names[] = { ".rela.plt", ".rela.iplt", ".rela.dyn",
					     ".rel.plt",  ".rel.iplt",	".rel.dyn" };
	unsigned int nr = 0;
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(names) && nr < ARRAY_SIZE(dynamic->relocations); i++)
		if (binary_section(dynamic->binary, names[i], &header))
			dynamic->relocations[nr++] = (struct relocation_table){
				header.sh_addr, header.sh_size, header.sh_type == SHT_RELA
			};
}

struct dynamic dynamic_read(const struct binary *binary)
{
	struct tags tags = read_tags(binary);
	const u64 *basic = tags.basic;
	struct dynamic dynamic = {
		.binary = binary,
		.got = basic[DT_PLTGOT],
		.relocations = {
			{ basic[DT_JMPREL], basic[DT_PLTRELSZ], basic[DT_PLTREL] == DT_RELA },
			{ basic[DT_RELA], basic[DT_RELASZ], true },
			{ basic[DT_REL], basic[DT_RELSZ], false },
		},
	};

	if (!basic[DT_SYMTAB]) {
		find_static_relocations(&dynamic);
		return dynamic;
	}
	dynamic.symbols = binary_cursor(binary, basic[DT_SYMTAB]);
	dynamic.names = binary_cursor(binary, basic[DT_STRTAB]);
	dynamic.names.left = min(dynamic.names.left, basic[DT_STRSZ]);
	while (dynamic.names.left && dynamic.names.at[dynamic.names.left - 1])
		dynamic.names.left--;
	dynamic.nr_symbols = count_symbols(binary, &tags);
	dynamic.nr_symbols = min(dynamic.nr_symbols, dynamic.symbols.left / sizeof(Elf32_Sym));
	return dynamic;
}

const char *dynamic_symbol(const struct dynamic *dynamic, u64 index, GElf_Sym *symbol)
{
	bool is_wide = dynamic->binary->word_size == sizeof(u64);
	struct cursor entry = dynamic->symbols;

	take(&entry, index * (is_wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)));
	symbol->st_name = take_u32(&entry);
	if (!is_wide) {
		symbol->st_value = take_u32(&entry);
		symbol->st_size = take_u32(&entry);
	}
	symbol->st_info = take_number(&entry, sizeof(u8));
	symbol->st_other = take_number(&entry, sizeof(u8));
	symbol->st_shndx = take_number(&entry, sizeof(u16));
	if (is_wide) {
		symbol->st_value = take_u64(&entry);
		symbol->st_size = take_u64(&entry);
	}
	if (entry.overrun || !symbol->st_name || symbol->st_name >= dynamic->names.left)
		return NULL;
	return (const char *)dynamic->names.at + symbol->st_name;
}

static void visit_table(const struct binary *binary, const struct relocation_table *table,
			relocation_fn *visit, void *context)
{
	struct cursor entries = binary_cursor(binary, table->address);
	unsigned int size = binary->word_size;

	entries.left = min(entries.left, table->size);
	while (entries.left) {
		struct relocation relocation = { .slot = take_number(&entries, size) };
		u64 info = take_number(&entries, size);
		struct cursor in_place = table->has_addends ?
						 take(&entries, size) :
						 binary_cursor(binary, relocation.slot);

		relocation.addend = take_number(&in_place, size);
		relocation.symbol = size == sizeof(u64) ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
		relocation.type = size == sizeof(u64) ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info);
		if (!entries.overrun)
			visit(context, &relocation);
	}
}

void dynamic_each_relocation(const struct dynamic *dynamic, relocation_fn *visit, void *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(dynamic->relocations); i++)
		visit_table(dynamic->binary, &dynamic->relocations[i], visit, context);
}
