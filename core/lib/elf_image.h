/* SPDX-License-Identifier: MIT */
/*
 * An ELF file of 32 or 64 bits, in either byte order. It may hold anything: what lies outside of it
 * reads as zeros or as an empty string.
 */
#pragma once

#include <elf.h>

#include "core/lib/buf.h"

/* A longer string reads as empty, and later segments are not looked at. */
#define ELF_STRING_MAX	 4096
#define ELF_SEGMENTS_MAX 64

struct elf_image {
	const u8 *bytes;
	size_t size;
	/*
	 * For a file that is not in memory: returns up to 64 of its bytes, which must last until
	 * the next call, or NULL. All strings then read as empty.
	 */
	const u8 *(*fetch)(const struct elf_image *elf, u64 offset, size_t size);

	bool is_wide, is_big_endian;
	u16 machine, section_of_names;
	u64 entry;
	struct {
		u64 at;
		u16 count;
	} segments, sections;
};

struct elf_section {
	u32 name_at, type, link;
	u64 flags, address, offset, size;
};

struct elf_symbol {
	const char *name;
	u64 name_at, value, size;
	u8 type;
};

struct elf_note {
	const char *owner;
	u32 type;
	u64 offset, size; /* of its description */
};

/* These return false if it is no ELF file. The first is for one that has its @size and @fetch. */
bool elf_image_identify(struct elf_image *elf);
bool elf_image_init(struct elf_image *elf, const void *bytes, size_t size);
/* The number of @size bytes at @offset. */
u64 elf_number(const struct elf_image *elf, u64 offset, size_t size);
const char *elf_string(const struct elf_image *elf, u64 offset);

/* These go by the loaded segments that have a PF_ @flag, and return NEVER outside of those. */
u64 elf_offset_of(const struct elf_image *elf, u64 address, u32 flag);
u64 elf_address_of(const struct elf_image *elf, u64 offset, u32 flag);

/* Returns false past the last. */
bool elf_section(const struct elf_image *elf, u32 index, struct elf_section *section);
bool elf_section_named(const struct elf_image *elf, const char *name, struct elf_section *section);

/* Walks over the defined symbols of .symtab, or else .dynsym. Start with zeros but for @elf. */
struct elf_symbols {
	const struct elf_image *elf;
	u64 at, end, names;
};

bool elf_next_symbol(struct elf_symbols *walk, struct elf_symbol *symbol);

/* A function's symbol has its instruction set in the lowest bit on Arm. */
static inline u64 elf_symbol_address(const struct elf_image *elf, const struct elf_symbol *symbol)
{
	return elf->machine == EM_ARM && symbol->type != STT_OBJECT ? symbol->value & ~1ull :
								      symbol->value;
}

/* Takes the note at *@at, if one lies before @end. */
bool elf_next_note(const struct elf_image *elf, u64 *at, u64 end, struct elf_note *note);
/* These return false if there is no GNU build id: among these notes, or in the file. */
bool elf_build_id_among(const struct elf_image *elf, u64 at, u64 end, struct elf_note *id);
bool elf_build_id(const struct elf_image *elf, struct elf_note *id);
/* Adds it in hex, if there is one. */
void elf_build_id_text(const struct elf_image *elf, struct buf *text);
