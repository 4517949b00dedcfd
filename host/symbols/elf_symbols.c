// SPDX-License-Identifier: MIT
/* The part of binary.h that reads symbol tables. */
#include <gelf.h>
#include <string.h>

#include "host/symbols/binary.h"
#include "host/symbols/symtab.h"

/* Where a section of code lies. Other sections have end 0. */
struct code_section {
	u64 start, end;
	u64 bias; /* what to add to its symbols' values */
};

struct table {
	Elf_Data *data; /* NULL if there is none */
	size_t names;
};

static struct table find_table(const struct binary *binary)
{
	u32 type = binary->has_symtab ? SHT_SYMTAB : SHT_DYNSYM;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == type)
			return (struct table){ elf_getdata(section, NULL), header.sh_link };
	return (struct table){ 0 };
}

/* Also names the stubs of the dynamic linker, which have no symbols, after their section. */
static GArray *read_code_sections(Elf *elf, GArray *symbols)
{
	GArray *sections = g_array_new(false, true, sizeof(struct code_section));
	size_t names = 0;
	u64 loaded = 0;
	GElf_Ehdr file;

	gelf_getehdr(elf, &file);
	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		struct code_section code = { 0 };
		GElf_Shdr header;
		const char *name;

		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
			continue;
		name = elf_strptr(elf, names, header.sh_name) ?: "";
		if (file.e_type != ET_REL) {
			code.start = header.sh_addr;
		} else if (!g_str_has_prefix(name, ".init")) {
			/* The module loader lays code out in the file's order, init code apart. */
			code.start = code.bias = ALIGN_UP(loaded, max(header.sh_addralign, 1));
			loaded = code.start + header.sh_size;
		} else {
			continue;
		}
		code.end = code.start + header.sh_size;
		g_array_insert_val(sections, elf_ndxscn(section), code);

		if (g_str_has_prefix(name, ".plt")) {
			struct symbol stubs = { code.start, code.end, ".plt" };

			g_array_append_val(symbols, stubs);
		}
	}
	return sections;
}

static bool is_function(const GElf_Sym *entry, const char *name)
{
	int type = GELF_ST_TYPE(entry->st_info);

	if (!name || !*name)
		return false;
	/* Assembly leaves functions untyped, as it does its labels and its code and data marks. */
	if (type == STT_NOTYPE)
		return name[0] != '$' && name[0] != '.';
	return type == STT_FUNC || type == STT_GNU_IFUNC;
}

static enum binding binding_of(const GElf_Sym *entry)
{
	int binding = GELF_ST_BIND(entry->st_info);

	if (binding == STB_WEAK)
		return BINDING_WEAK;
	return binding == STB_LOCAL ? BINDING_LOCAL : BINDING_GLOBAL;
}

static const char *without_version(const char *name)
{
	g_autofree char *plain = NULL;

	if (!strchr(name, '@'))
		return name;
	plain = g_strndup(name, strcspn(name, "@"));
	return g_intern_string(plain);
}

GArray *binary_symbols(const struct binary *binary)
{
	GArray *symbols = symtab_new();
	g_autoptr(GArray) sections = read_code_sections(binary->elf, symbols);
	struct table table = find_table(binary);
	/* The low bit of a symbol's value marks Thumb code. */
	u64 mask = binary->machine == EM_ARM ? ~1ull : ~0ull;
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(table.data, i, &entry); i++) {
		const char *name = elf_strptr(binary->elf, table.names, entry.st_name);
		const struct code_section *code;
		struct symbol symbol;

		if (entry.st_shndx >= sections->len || !is_function(&entry, name))
			continue;
		code = &g_array_index(sections, struct code_section, entry.st_shndx);
		symbol = (struct symbol){
			.start = (entry.st_value & mask) + code->bias,
			.name = without_version(name),
			.binding = binding_of(&entry),
			.open_ended = !entry.st_size,
		};
		symbol.end = symbol.open_ended ? code->end : symbol.start + entry.st_size;
		if (symbol.start >= code->start && symbol.start < code->end)
			g_array_append_val(symbols, symbol);
	}
	symtab_finish(symbols);
	return symbols;
}

u64 binary_symbol_value(const struct binary *binary, const char *name)
{
	struct table table = find_table(binary);
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(table.data, i, &entry); i++)
		if (!g_strcmp0(elf_strptr(binary->elf, table.names, entry.st_name), name))
			return entry.st_value;
	return 0;
}
