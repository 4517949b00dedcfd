// SPDX-License-Identifier: MIT
#include "host/symbols/unwind_bounds.h"

#include <dwarf.h>

#include "host/symbols/binary_cursor.h"
#include "host/symbols/function_table.h"

#define EXIDX_ENTRY_SIZE  8
#define EXIDX_CANT_UNWIND 1
#define FORMAT_BITS	  0x0f

/* Bytes of the file, and the address of the first. */
struct table {
	const struct binary *binary;
	struct cursor all;
	u64 address;
};

static void add_bounds(GArray *bounds, const struct binary *binary, u64 start, u64 size)
{
	struct symbol function = { .start = binary_code_address(binary, start), .name = "" };

	function.end = function.start + size;
	if (function.start < function.end)
		g_array_append_val(bounds, function);
}

/* Compilers write these in a fixed size, from zero or from their own place. Others give 0. */
static u64 take_pointer(const struct table *table, struct cursor *cursor, u8 encoding)
{
	const u8 sizes[] = { [DW_EH_PE_absptr] = table->binary->word_size,
			     [DW_EH_PE_udata2] = 2,
			     [DW_EH_PE_udata4] = 4,
			     [DW_EH_PE_udata8] = 8,
			     [DW_EH_PE_signed - 1] = 0 };
	unsigned int size = sizes[encoding % DW_EH_PE_signed];
	u64 place = table->address + ((uintptr_t)cursor->at - (uintptr_t)table->all.at);
	u64 value = take_number(cursor, size);

	if (size && encoding & DW_EH_PE_signed)
		value = (s64)(value << (64 - 8 * size)) >> (64 - 8 * size);
	if (value && (encoding & ~FORMAT_BITS) == DW_EH_PE_pcrel)
		value += place;
	else if (encoding & ~FORMAT_BITS)
		return 0;
	return table->binary->word_size == sizeof(u32) ? (u32)value : value;
}

static struct table find_eh_frame(const struct binary *binary)
{
	struct table table = { binary };
	struct cursor header;
	GElf_Shdr section;
	GElf_Phdr segment;
	u8 encoding;

	if (binary_section(binary, ".eh_frame", &section)) {
		table = (struct table){ binary, binary_cursor(binary, section.sh_addr),
					section.sh_addr };
		table.all.left = min(table.all.left, section.sh_size);
	} else if (binary_segment(binary, PT_GNU_EH_FRAME, &segment)) {
		table.address = segment.p_vaddr;
		table.all = header = binary_cursor(binary, table.address);
		/* A version, three encodings, and the address of .eh_frame in the first of them. */
		take(&header, 1);
		encoding = take_number(&header, 1);
		take(&header, 2);
		table.address = take_pointer(&table, &header, encoding);
		table.all = binary_cursor(binary, table.address);
	}
	return table;
}

/* Returns false at the end, or at damage. */
static bool read_entry(const struct table *table, Dwarf_Off *offset, Dwarf_CFI_Entry *entry)
{
	Elf_Data data = { .d_buf = (void *)table->all.at, .d_size = table->all.left };

	return *offset < table->all.left &&
	       !dwarf_next_cfi((u8 *)elf_getident(table->binary->elf, NULL), &data, true, *offset,
			       offset, entry);
}

/* How the functions of the CIE at @offset give their addresses. */
static u8 address_encoding(const struct table *table, Dwarf_Off offset)
{
	Dwarf_CFI_Entry entry;
	struct cursor data;

	if (!read_entry(table, &offset, &entry) || !dwarf_cfi_cie_p(&entry))
		return DW_EH_PE_omit;
	if (entry.cie.augmentation[0] != 'z')
		return DW_EH_PE_absptr;
	data = (struct cursor){ entry.cie.augmentation_data, entry.cie.augmentation_data_size };
	for (const char *letter = entry.cie.augmentation; *letter; letter++) {
		u8 encoding = strchr("LPR", *letter) ? take_number(&data, 1) : 0;

		if (*letter == 'R')
			return encoding;
		if (*letter == 'P')
			take_pointer(table, &data, encoding);
	}
	return DW_EH_PE_absptr;
}

static void read_eh_frame(const struct binary *binary, GArray *bounds)
{
	struct table table = find_eh_frame(binary);
	Dwarf_CFI_Entry entry;

	for (Dwarf_Off offset = 0; read_entry(&table, &offset, &entry);) {
		struct cursor fields;
		u8 encoding;
		u64 start;

		if (dwarf_cfi_cie_p(&entry))
			continue;
		encoding = address_encoding(&table, entry.fde.CIE_pointer);
		fields = (struct cursor){ entry.fde.start, entry.fde.end - entry.fde.start,
					  binary->is_big_endian };
		start = take_pointer(&table, &fields, encoding);
		if (start)
			add_bounds(bounds, binary, start,
				   take_pointer(&table, &fields, encoding & FORMAT_BITS));
	}
}

/* An entry reaches to the next. One that cannot be unwound stands for any number of functions. */
static void read_exidx(const struct binary *binary, GArray *bounds)
{
	struct cursor entries;
	GElf_Phdr segment;
	u32 open = 0;

	if (binary->machine != EM_ARM || !binary_segment(binary, PT_ARM_EXIDX, &segment))
		return;
	entries = binary_cursor(binary, segment.p_vaddr);
	entries.left = min(entries.left, segment.p_filesz);
	for (u32 at = segment.p_vaddr; entries.left >= EXIDX_ENTRY_SIZE; at += EXIDX_ENTRY_SIZE) {
		u32 start = at + (u32)((s32)(take_u32(&entries) << 1) >> 1);

		if (open && open < start)
			add_bounds(bounds, binary, open, start - open);
		open = take_u32(&entries) == EXIDX_CANT_UNWIND ? 0 : start;
	}
	if (open)
		add_bounds(bounds, binary, open, binary_bytes(binary, open).size);
}

GArray *unwind_bounds(const struct binary *binary)
{
	GArray *bounds = symtab_new();

	read_eh_frame(binary, bounds);
	read_exidx(binary, bounds);
	symtab_finish(bounds);
	return bounds;
}
