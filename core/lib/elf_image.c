// SPDX-License-Identifier: MIT
#include "core/lib/elf_image.h"

#include "core/lib/byte_order.h"

#define NOTE_ALIGNMENT 4
/* Otherwise it reads only the build ids of programs that run here. */
#define READS_SYMBOLS (IS_ENABLED(CONFIG_PROBES) || IS_ENABLED(CONFIG_TOP_FUNCTIONS))

/* Where a member is in both widths, and its sizes: a byte each, so that a use costs little code. */
#define PLACE(bits, type, member) \
	(offsetof(Elf##bits##_##type, member) << 8 | sizeof(((Elf##bits##_##type *)0)->member))
#define MEMBER(elf, entry, type, member) \
	member_of(elf, entry, PLACE(64, type, member) << 16 | PLACE(32, type, member))
#define SIZE_OF(elf, type) ((elf)->is_wide ? sizeof(Elf64_##type) : sizeof(Elf32_##type))
/* One structure of a table, or NULL. It lasts until the next is taken. */
#define ENTRY(elf, type, table, index) \
	bytes_at(elf, (table) + (u64)(index)*SIZE_OF(elf, type), SIZE_OF(elf, type))

struct segment {
	u32 type, flags;
	u64 offset, address, size;
};

static const u8 *bytes_at(const struct elf_image *elf, u64 offset, size_t size)
{
	if (offset >= elf->size || size > elf->size - offset)
		return NULL;
	if (IS_ENABLED(CONFIG_TOP_FUNCTIONS) && elf->fetch)
		return elf->fetch(elf, offset, size);
	return elf->bytes + offset;
}

static u64 number_of(const struct elf_image *elf, const u8 *bytes, size_t size)
{
	return load_ordered(bytes, size, READS_SYMBOLS ? elf->is_big_endian : CPU_IS_BIG_ENDIAN);
}

u64 elf_number(const struct elf_image *elf, u64 offset, size_t size)
{
	const u8 *bytes = bytes_at(elf, offset, size);

	return bytes ? number_of(elf, bytes, size) : 0;
}

static u64 member_of(const struct elf_image *elf, const u8 *entry, u32 places)
{
	u16 place = elf->is_wide ? places >> 16 : places;

	return entry ? number_of(elf, entry + (place >> 8), place & 0xff) : 0;
}

const char *elf_string(const struct elf_image *elf, u64 offset)
{
	if (!elf->bytes || offset >= elf->size ||
	    !memchr(elf->bytes + offset, 0, min(elf->size - offset, ELF_STRING_MAX)))
		return "";
	return (const char *)elf->bytes + offset;
}

bool elf_image_identify(struct elf_image *elf)
{
	const u8 *header = bytes_at(elf, 0, sizeof(Elf64_Ehdr));

	if (!header || memcmp(header, ELFMAG, SELFMAG) != 0)
		return false;
	elf->is_wide = header[EI_CLASS] == ELFCLASS64;
	elf->is_big_endian = header[EI_DATA] == ELFDATA2MSB;
	elf->segments.at = MEMBER(elf, header, Ehdr, e_phoff);
	elf->segments.count = MEMBER(elf, header, Ehdr, e_phnum);
	if (!READS_SYMBOLS)
		return true;
	elf->machine = MEMBER(elf, header, Ehdr, e_machine);
	elf->entry = MEMBER(elf, header, Ehdr, e_entry);
	elf->sections.at = MEMBER(elf, header, Ehdr, e_shoff);
	elf->sections.count = MEMBER(elf, header, Ehdr, e_shnum);
	elf->section_of_names = MEMBER(elf, header, Ehdr, e_shstrndx);
	return true;
}

bool elf_image_init(struct elf_image *elf, const void *bytes, size_t size)
{
	*elf = (struct elf_image){ bytes, size };
	return elf_image_identify(elf);
}

static bool read_segment(const struct elf_image *elf, u32 index, struct segment *segment)
{
	const u8 *entry = ENTRY(elf, Phdr, elf->segments.at, index);

	segment->type = MEMBER(elf, entry, Phdr, p_type);
	segment->flags = MEMBER(elf, entry, Phdr, p_flags);
	segment->offset = MEMBER(elf, entry, Phdr, p_offset);
	segment->address = MEMBER(elf, entry, Phdr, p_vaddr);
	segment->size = MEMBER(elf, entry, Phdr, p_filesz);
	return index < min(elf->segments.count, ELF_SEGMENTS_MAX);
}

u64 elf_offset_of(const struct elf_image *elf, u64 address, u32 flag)
{
	struct segment segment;

	for (u32 i = 0; read_segment(elf, i, &segment); i++) {
		u64 into = address - segment.address;

		if (segment.type == PT_LOAD && segment.flags & flag && into < segment.size &&
		    segment.offset + into < elf->size)
			return segment.offset + into;
	}
	return NEVER;
}

u64 elf_address_of(const struct elf_image *elf, u64 offset, u32 flag)
{
	struct segment segment;

	for (u32 i = 0; offset < elf->size && read_segment(elf, i, &segment); i++)
		if (segment.type == PT_LOAD && segment.flags & flag &&
		    offset - segment.offset < segment.size)
			return offset - segment.offset + segment.address;
	return NEVER;
}

bool elf_section(const struct elf_image *elf, u32 index, struct elf_section *section)
{
	const u8 *entry = ENTRY(elf, Shdr, elf->sections.at, index);

	section->name_at = MEMBER(elf, entry, Shdr, sh_name);
	section->type = MEMBER(elf, entry, Shdr, sh_type);
	section->link = MEMBER(elf, entry, Shdr, sh_link);
	section->flags = MEMBER(elf, entry, Shdr, sh_flags);
	section->address = MEMBER(elf, entry, Shdr, sh_addr);
	section->offset = MEMBER(elf, entry, Shdr, sh_offset);
	section->size = MEMBER(elf, entry, Shdr, sh_size);
	return index < elf->sections.count && entry;
}

bool elf_section_named(const struct elf_image *elf, const char *name, struct elf_section *section)
{
	struct elf_section names;

	elf_section(elf, elf->section_of_names, &names);
	for (u32 i = 0; elf_section(elf, i, section); i++)
		if (section->type != SHT_NOBITS &&
		    !strcmp(elf_string(elf, names.offset + section->name_at), name))
			return true;
	return false;
}

static bool find_symbols(struct elf_symbols *walk, u32 type)
{
	const struct elf_image *elf = walk->elf;
	struct elf_section table, names;

	for (u32 i = 0; elf_section(elf, i, &table); i++) {
		if (table.type != type || table.offset >= elf->size ||
		    !elf_section(elf, table.link, &names))
			continue;
		walk->at = table.offset;
		walk->end = table.offset + min(table.size, elf->size - table.offset);
		walk->names = names.offset;
		return true;
	}
	return false;
}

bool elf_next_symbol(struct elf_symbols *walk, struct elf_symbol *symbol)
{
	const struct elf_image *elf = walk->elf;

	if (!walk->end && !find_symbols(walk, SHT_SYMTAB))
		find_symbols(walk, SHT_DYNSYM);
	while (walk->at < walk->end) {
		const u8 *entry = ENTRY(elf, Sym, walk->at, 0);

		if (!entry)
			break;
		walk->at += SIZE_OF(elf, Sym);
		if (MEMBER(elf, entry, Sym, st_shndx) == SHN_UNDEF)
			continue;
		symbol->name_at = walk->names + MEMBER(elf, entry, Sym, st_name);
		symbol->name = elf_string(elf, symbol->name_at);
		symbol->value = MEMBER(elf, entry, Sym, st_value);
		symbol->size = MEMBER(elf, entry, Sym, st_size);
		symbol->type = ELF32_ST_TYPE(MEMBER(elf, entry, Sym, st_info));
		return true;
	}
	return false;
}

bool elf_next_note(const struct elf_image *elf, u64 *at, u64 end, struct elf_note *note)
{
	const u8 *head = bytes_at(elf, *at, sizeof(Elf32_Nhdr));
	u64 owner = *at + sizeof(Elf32_Nhdr);

	note->owner = elf_string(elf, owner);
	note->type = MEMBER(elf, head, Nhdr, n_type);
	note->offset = owner + ALIGN_UP(MEMBER(elf, head, Nhdr, n_namesz), NOTE_ALIGNMENT);
	note->size = MEMBER(elf, head, Nhdr, n_descsz);
	*at = note->offset + ALIGN_UP(note->size, NOTE_ALIGNMENT);
	return head && *at <= min(end, elf->size);
}

bool elf_build_id_among(const struct elf_image *elf, u64 at, u64 end, struct elf_note *id)
{
	while (elf_next_note(elf, &at, end, id))
		if (id->type == NT_GNU_BUILD_ID && id->size && !strcmp(id->owner, "GNU"))
			return true;
	return false;
}

/* By its segments, which no stripping takes away. */
bool elf_build_id(const struct elf_image *elf, struct elf_note *id)
{
	struct segment segment;

	for (u32 i = 0; read_segment(elf, i, &segment); i++)
		if (segment.type == PT_NOTE &&
		    elf_build_id_among(elf, segment.offset, segment.offset + segment.size, id))
			return true;
	return false;
}

void elf_build_id_text(const struct elf_image *elf, struct buf *text)
{
	struct elf_note id;

	if (!elf_build_id(elf, &id))
		return;
	for (u64 byte = 0; byte < id.size && !buf_full(text); byte++)
		buf_printf(text, "%02x", elf->bytes[id.offset + byte]);
}
