// SPDX-License-Identifier: MIT
#include "host/perfdata/data_maps.h"

#include <gelf.h>
#include <sys/mman.h>

#include "host/symbols/image.h"

#define SMALLEST_PAGE 4096

static bool is_load(const GElf_Phdr *segment, unsigned int flags)
{
	return segment->p_type == PT_LOAD && segment->p_flags == flags;
}

/* How far the file lies from where it was linked. */
static bool find_bias(Elf *elf, const struct mmap2_body *map, u64 *bias)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (!is_load(&segment, PF_R | PF_X) ||
		    segment.p_offset - map->offset >= map->length)
			continue;
		*bias = map->start + (segment.p_offset - map->offset) - segment.p_vaddr;
		return true;
	}
	return false;
}

static const struct binary *file_of(const struct record *code)
{
	const struct mmap2_body *map = (const void *)code->body.at;
	const char *id = NULL;
	struct image *image;

	if (code->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		id = build_id_text(map->file.build_id, min(map->file.build_id_size, BUILD_ID_MAX));
	image = image_get(OBJECT_FILE, map->path, id);
	image_load(image);
	return image->code;
}

bool data_maps_each(const struct record *code, data_map_fn *put, void *context)
{
	const char *path = record_string(code, sizeof(struct mmap2_body));
	g_autofree struct mmap2_body *map = g_memdup2(code->body.at, code->body.size);
	struct record data = *code;
	const struct binary *file;
	GElf_Phdr segment;
	u64 bias;

	if (!path || path[0] != '/' || path[1] == '/' || code->misc & PERF_RECORD_MISC_MMAP_DATA ||
	    (code->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
		return true;
	file = file_of(code);
	if (!file || !find_bias(file->elf, map, &bias))
		return file;

	data.misc |= PERF_RECORD_MISC_MMAP_DATA;
	data.body.at = (const u8 *)map;
	map->prot = PROT_READ;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		u64 skew = segment.p_vaddr % SMALLEST_PAGE;

		if (!is_load(&segment, PF_R))
			continue;
		map->start = bias + segment.p_vaddr - skew;
		map->offset = segment.p_offset - skew;
		map->length = ALIGN_UP(segment.p_filesz + skew, SMALLEST_PAGE);
		put(context, &data);
	}
	return true;
}
