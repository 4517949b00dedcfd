// SPDX-License-Identifier: MIT
/* The part of binary.h that reads symbol tables. */
#include <string.h>

#include "host/symbols/binary.h"
#include "host/symbols/dynamic.h"
#include "host/symbols/frame.h"
#include "host/symbols/function_table.h"
#include "host/symbols/go_functions.h"
#include "host/symbols/mini_debug.h"

/* What follows an exported function without a size is unknown, so this much is taken for it. */
#define SIZELESS_EXPORT_MAX 512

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
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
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

		if (g_str_has_prefix(name, ".plt") || g_str_equal(name, ".iplt") ||
		    g_str_equal(name, ".MIPS.stubs")) {
			struct symbol stubs = { code.start, code.end, PLT_NAME, BINDING_GLOBAL,
						.open_ended = true };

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
	/* A function with variants shares its address with the local one that chooses among them.
	 */
	if (GELF_ST_TYPE(entry->st_info) == STT_GNU_IFUNC)
		return BINDING_GLOBAL;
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

static struct symbol symbol_of(const struct binary *binary, const GElf_Sym *entry, const char *name)
{
	u64 start = binary_code_address(binary, entry->st_value);

	return (struct symbol){ start, start + entry->st_size, without_version(name),
				binding_of(entry), .open_ended = !entry->st_size };
}

static void add_symbol_table(const struct binary *binary, GArray *symbols)
{
	g_autoptr(GArray) sections = read_code_sections(binary->elf, symbols);
	struct table table = find_table(binary);
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(table.data, i, &entry); i++) {
		const char *name = elf_strptr(binary->elf, table.names, entry.st_name);
		const struct code_section *code;
		struct symbol symbol;

		if (entry.st_shndx >= sections->len || !is_function(&entry, name))
			continue;
		code = &g_array_index(sections, struct code_section, entry.st_shndx);
		symbol = symbol_of(binary, &entry, name);
		symbol.start += code->bias;
		symbol.end = symbol.open_ended ? code->end : symbol.end + code->bias;
		if (symbol.start >= code->start && symbol.start < code->end)
			g_array_append_val(symbols, symbol);
	}
}

static void add_exports(const struct binary *binary, GArray *symbols)
{
	/* These have no size, and would lend their names to the code after them. */
	static const char *const marks[] = { "_init", "_fini", "_ftext", NULL };
	struct dynamic dynamic = dynamic_read(binary);
	GElf_Sym entry;

	for (u64 i = 0; i < dynamic.nr_symbols; i++) {
		const char *name = dynamic_symbol(&dynamic, i, &entry);
		struct symbol symbol;

		if (!is_function(&entry, name) || entry.st_shndx == SHN_UNDEF ||
		    entry.st_shndx == SHN_ABS || g_strv_contains(marks, name))
			continue;
		symbol = symbol_of(binary, &entry, name);
		if (symbol.open_ended)
			symbol.end += SIZELESS_EXPORT_MAX;
		g_array_append_val(symbols, symbol);
	}
}

GArray *binary_symbols(struct binary *binary)
{
	GArray *symbols = symtab_new();

	add_symbol_table(binary, symbols);
	if (!binary->has_symtab) {
		add_exports(binary, symbols);
		if (mini_debug_open(binary))
			add_symbol_table(binary->inner, symbols);
		go_functions_add(binary, symbols);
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
