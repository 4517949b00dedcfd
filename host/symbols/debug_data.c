// SPDX-License-Identifier: MIT
#include "host/symbols/debug_data.h"

#include <zstd.h>

#include "host/cursor.h"

#define COMPRESSION_ZSTD 2
#define SHARED_LINK	 ".gnu_debugaltlink"

static bool is_compressed(Elf_Scn *section, GElf_Chdr *compression)
{
	GElf_Shdr header;

	return gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED &&
	       gelf_getchdr(section, compression);
}

static bool can_decompress(struct binary *binary)
{
	GElf_Chdr compression;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		if (!is_compressed(section, &compression))
			continue;
		if (compression.ch_type != ELFCOMPRESS_ZLIB &&
		    compression.ch_type != COMPRESSION_ZSTD)
			return binary_unread(binary,
					     "its compression is of the unknown type %u: "
					     "link it with --compress-debug-sections=zlib or zstd",
					     compression.ch_type);
		if (compression.ch_size > DEBUG_SECTION_MAX)
			return binary_unread(binary, "a compressed section is larger than %llu MiB",
					     DEBUG_SECTION_MAX / MIB);
	}
	return true;
}

void debug_data_check(struct binary *binary)
{
	GElf_Shdr header;

	binary->has_dwarf &= can_decompress(binary);
	/* libdw 0.188 follows references to it into the wrong file. */
	if (binary_section(binary, ".debug_sup", &header)) {
		binary->has_only_lines = true;
		binary_unread(binary,
			      "its inlined functions are in a supplementary file of DWARF 5: "
			      "run dwz without -5");
	}
}

const char *debug_data_shared_path(const struct binary *binary, const char **build_id)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(binary_section(binary, SHARED_LINK, &header), NULL);
	struct cursor link;
	const char *path;

	if (!data || !data->d_buf)
		return NULL;
	link = (struct cursor){ data->d_buf, data->d_size };
	path = take_string(&link);
	*build_id = build_id_text(link.at, link.left);
	return *build_id ? path : NULL;
}

/* libelf knows zstd only from 0.189, and only if it was built so. */
static bool inflate_zstd(struct binary *binary, Elf_Scn *section, size_t size)
{
	size_t skipped = gelf_fsize(binary->elf, ELF_T_CHDR, 1, EV_CURRENT);
	Elf_Data *data = elf_getdata(section, NULL);
	void *plain = g_try_malloc(size ?: 1);
	GElf_Shdr header;

	binary->buffers = g_slist_prepend(binary->buffers, plain);
	if (!plain || ZSTD_decompress(plain, size, (u8 *)data->d_buf + skipped,
				      data->d_size - skipped) != size)
		return false;
	data->d_buf = plain;
	data->d_size = size;
	data->d_type = ELF_T_BYTE;
	gelf_getshdr(section, &header);
	header.sh_flags &= ~(u64)SHF_COMPRESSED;
	return gelf_update_shdr(section, &header);
}

/* libdw would do that for zlib, but it passes over a section that fails. */
static bool decompress(struct binary *binary)
{
	GElf_Chdr compression;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		if (!is_compressed(section, &compression))
			continue;
		if (compression.ch_type == COMPRESSION_ZSTD ?
			    !inflate_zstd(binary, section, compression.ch_size) :
			    elf_compress(section, 0, 0) < 0)
			return binary_unread(binary, "a compressed section is damaged: "
						     "copy the file again");
	}
	return true;
}

static Dwarf *open_dwarf(struct binary *binary)
{
	if (binary->has_dwarf && !binary->dwarf && can_decompress(binary) && decompress(binary)) {
		binary->dwarf = dwarf_begin_elf(binary->elf, DWARF_C_READ, NULL);
		if (!binary->dwarf)
			binary_unread(binary, "libdw refuses it: %s", dwarf_errmsg(-1));
	}
	binary->has_dwarf = binary->dwarf;
	return binary->dwarf;
}

/* dwz may have moved only strings, and libdw 0.188 opens no such file. It never reads these lines.
 */
static void feign_lines(struct binary *shared)
{
	GElf_Shdr header;
	size_t names;

	if (!binary_section(shared, ".note.gnu.build-id", &header) ||
	    elf_getshdrstrndx(shared->elf, &names))
		return;
	memcpy(elf_strptr(shared->elf, names, header.sh_name), ".debug_line",
	       sizeof(".debug_line"));
	shared->has_dwarf = true;
}

static void join_shared(struct binary *binary)
{
	GElf_Shdr header;
	Elf_Data *link = elf_getdata(binary_section(binary, SHARED_LINK, &header), NULL);
	struct binary *shared = binary->shared;

	if (!link)
		return;
	if (shared && !shared->has_dwarf && !shared->unread)
		feign_lines(shared);
	if (shared && open_dwarf(shared)) {
		dwarf_setalt(binary->dwarf, shared->dwarf);
		return;
	}
	binary->has_only_lines = true;
	binary_unread(binary, "the file to which dwz moved a part of it cannot be read: %s",
		      shared && shared->unread ? shared->unread : "it has no DWARF");
	/* libdw would take whatever this machine has at that path, of any build. */
	link->d_size = 0;
}

Dwarf *binary_dwarf(struct binary *binary)
{
	if (!binary->dwarf && open_dwarf(binary))
		join_shared(binary);
	return binary->dwarf;
}
