// SPDX-License-Identifier: MIT
#include "host/symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/symbols/frame.h"
#include "host/symbols/keep.h"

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

static void read_sections(struct binary *binary)
{
	size_t names = 0;

	/* A file may have been stripped of its section headers too. */
	binary->has_code = true;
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
	}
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
	binary->word_size = gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT);
	id_size = dwelf_elf_gnu_build_id(elf, &id);
	binary->build_id = id_size > 0 ? build_id_text(id, id_size) : NULL;
	read_sections(binary);
	/* A module's debug data means nothing until it is relocated. */
	if (header.e_type == ET_REL)
		binary->has_dwarf = false;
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
	elf = strstr(path, ".ko.") ? dwelf_elf_begin(fd) : elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf)
		elf_cntl(elf, ELF_C_FDDONE);
	close(fd);
	return binary_new(elf, path);
}

struct binary *binary_from_bytes(const char *name, struct bytes bytes)
{
	struct binary *binary;

	elf_version(EV_CURRENT);
	binary = binary_new(elf_memory(keep(bytes.at, bytes.size), bytes.size), name);
	if (binary)
		binary->has_dwarf = false;
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	dwarf_end(binary->dwarf);
	elf_end(binary->elf);
	g_free(binary->path);
	g_free(binary);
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

Dwarf *binary_dwarf(struct binary *binary)
{
	if (binary->has_dwarf && !binary->dwarf) {
		binary->dwarf = dwarf_begin_elf(binary->elf, DWARF_C_READ, NULL);
		binary->has_dwarf = binary->dwarf;
	}
	return binary->dwarf;
}
