// SPDX-License-Identifier: MIT
#include "host/symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/symbols/frame.h"
#include "host/symbols/intern.h"

#define SMALLEST_PAGE (4 * KIB)
/* The sizes that linkers give a build id. */
#define BUILD_ID_XXHASH 8
#define BUILD_ID_MD5	16

int open_regular(const char *path)
{
	struct stat status;

	/* Merely opening a device can act on it, and reading a file of the kernel's can block. */
	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
	    g_str_has_prefix(path, "/proc/") || g_str_has_prefix(path, "/sys/"))
		return -1;
	return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static bool is_zero(const u8 *bytes, size_t from, size_t to)
{
	while (from < to && !bytes[from])
		from++;
	return from == to;
}

const char *build_id_text(const u8 *id, size_t size)
{
	char text[2 * BUILD_ID_MAX + 1];

	size = min(size, BUILD_ID_MAX);
	if (is_zero(id, 0, size))
		return NULL;
	if (size == BUILD_ID_MAX && is_zero(id, BUILD_ID_MD5, size))
		size = is_zero(id, BUILD_ID_XXHASH, size) ? BUILD_ID_XXHASH : BUILD_ID_MD5;
	for (size_t i = 0; i < size; i++)
		g_snprintf(&text[2 * i], sizeof("ff"), "%02x", id[i]);
	return printable(text, 2 * size);
}

bool binary_unread(struct binary *binary, const char *format, ...)
{
	g_autofree char *reason = NULL;
	va_list arguments;

	va_start(arguments, format);
	reason = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	binary->unread = binary->unread ?: printable(reason, SIZE_MAX);
	return false;
}

Elf_Scn *binary_section(const struct binary *binary, const char *name, GElf_Shdr *header)
{
	size_t names = 0;

	elf_getshdrstrndx(binary->elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
		if (gelf_getshdr(section, header) &&
		    !g_strcmp0(elf_strptr(binary->elf, names, header->sh_name), name))
			return section;
	return NULL;
}

bool binary_segment(const struct binary *binary, u32 type, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(binary->elf, i, segment); i++)
		if (segment->p_type == type)
			return true;
	return false;
}

/* In a file of debug data, a segment of code has lost its bytes. */
static bool has_whole_code(const struct binary *binary)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			return segment.p_filesz == segment.p_memsz;
	return false;
}

static void read_sections(struct binary *binary, const GElf_Ehdr *file)
{
	size_t names = 0;

	/* A file may have been stripped of its section headers too. */
	binary->is_cut = file->e_shoff && !elf_nextscn(binary->elf, NULL);
	binary->has_code = !binary->is_cut || has_whole_code(binary);
	elf_getshdrstrndx(binary->elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		GElf_Shdr header;
		const char *name;

		if (!gelf_getshdr(section, &header))
			continue;
		name = elf_strptr(binary->elf, names, header.sh_name) ?: "";
		if (header.sh_type == SHT_NOBITS && header.sh_flags & SHF_EXECINSTR)
			binary->has_code = false;
		if (header.sh_type == SHT_SYMTAB)
			binary->has_symtab = true;
		if (header.sh_type != SHT_NOBITS &&
		    (strstr(name, "debug_info") || strstr(name, "debug_frame")))
			binary->has_dwarf = true;
		if (file->e_type == ET_REL && g_pattern_match_simple(".rel*debug_*", name))
			binary->is_unrelocated = true;
	}
	binary->has_dwarf &= !binary->is_unrelocated;
}

/*
 * libdw 0.188 reads no unwind table of MIPS: it lacks the rules with which a frame starts.
 * Those of RISC-V are close enough (see cfi_find()), so that is what our copy of the header says.
 */
static void borrow_frame_rules(Elf *elf, GElf_Ehdr header)
{
	header.e_machine = EM_RISCV;
	gelf_update_ehdr(elf, &header);
}

static struct binary *binary_new(Elf *elf, const char *path)
{
	struct binary *binary;
	GElf_Ehdr header;
	const void *id;
	ssize_t id_size;

	if (!elf || elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &header)) {
		elf_end(elf);
		return NULL;
	}
	binary = g_new0(struct binary, 1);
	binary->elf = elf;
	binary->path = g_strdup(path);
	binary->machine = header.e_machine;
	binary->is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	binary->word_size = gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT);
	if (header.e_machine == EM_MIPS)
		borrow_frame_rules(elf, header);
	id_size = dwelf_elf_gnu_build_id(elf, &id);
	binary->build_id = id_size > 0 ? build_id_text(id, id_size) : NULL;
	read_sections(binary, &header);
	return binary;
}

struct binary *binary_open(const char *path)
{
	int fd = open_regular(path);
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	/* Of all that a device runs, only modules are kept compressed. */
	elf = strstr(path, ".ko.") ? dwelf_elf_begin(fd) :
				     elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (elf)
		elf_cntl(elf, ELF_C_FDDONE);
	close(fd);
	return binary_new(elf, path);
}

struct binary *binary_from_bytes(const char *name, struct bytes bytes)
{
	void *copy = g_memdup2(bytes.at, bytes.size);
	struct binary *binary;

	elf_version(EV_CURRENT);
	binary = binary_new(elf_memory(copy, bytes.size), name);
	if (!binary) {
		g_free(copy);
		return NULL;
	}
	keep_account(bytes.size);
	binary->accounted = bytes.size;
	binary->buffers = g_slist_prepend(NULL, copy);
	binary->has_dwarf = false;
	return binary;
}

void binary_close(struct binary *binary)
{
	for (struct binary *inner; binary; binary = inner) {
		inner = binary->inner;
		dwarf_end(binary->dwarf);
		elf_end(binary->elf);
		g_slist_free_full(binary->buffers, g_free);
		keep_account(-binary->accounted);
		g_free(binary->path);
		g_free(binary);
	}
}

bool binary_address(const struct binary *binary, u64 offset, u64 text_offset, u64 *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		if (!binary->has_code)
			segment.p_offset = text_offset + segment.p_vaddr % SMALLEST_PAGE;
		if (offset - segment.p_offset < segment.p_memsz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

struct bytes binary_bytes(const struct binary *binary, u64 address)
{
	size_t size = 0;
	const u8 *file = (const u8 *)elf_rawfile(binary->elf, &size);
	GElf_Phdr segment;

	for (int i = 0; binary->has_code && gelf_getphdr(binary->elf, i, &segment); i++) {
		u64 into = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && into < segment.p_filesz &&
		    segment.p_offset <= size && segment.p_filesz <= size - segment.p_offset)
			return (struct bytes){ file + segment.p_offset + into,
					       min(segment.p_filesz - into, UINT32_MAX) };
	}
	return (struct bytes){ 0 };
}
