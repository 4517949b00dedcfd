// SPDX-License-Identifier: MIT
#include "host/symbols/locate.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "core/lib/message.h"
#include "host/symbols/debuginfod.h"
#include "host/symbols/index.h"
#include "host/symbols/settings.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* The real path of the device's @path on the host. NULL if there is none inside the root. */
static char *below_root(const char *path)
{
	const char *root = symbol_settings.sysroot ?: "/";
	size_t length = strcmp(root, "/") ? strlen(root) : 0;
	g_autofree char *joined = g_build_filename(root, path, NULL);
	char *real;

	/* This machine's own files stand in only where the user has named no others. */
	if (symbol_settings.folders && !symbol_settings.sysroot)
		return NULL;
	real = realpath(joined, NULL);
	if (real && (strncmp(real, root, length) || real[length] != '/'))
		g_clear_pointer(&real, free);
	return real;
}

static struct binary *open_below_root(const char *format, ...) PRINTF(1, 2);

static struct binary *open_below_root(const char *format, ...)
{
	g_autofree char *path = NULL, *real = NULL;
	va_list arguments;

	va_start(arguments, format);
	path = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	real = below_root(path);
	return real ? binary_open(real) : NULL;
}

static int richness(const struct binary *binary)
{
	return binary ? 1 + 2 * binary->has_symtab + binary->has_dwarf : 0;
}

static bool is_complete(const struct image *image)
{
	return image->code && image->debug->has_symtab &&
	       (image->debug->has_dwarf || image->object.kind == OBJECT_MODULE);
}

/* Takes @binary, which may be NULL, for whatever it does better than those already found. */
static void adopt(struct image *image, struct binary *binary)
{
	if (!binary)
		return;
	if (!image->code && binary->has_code)
		image->code = binary;
	if (richness(binary) > richness(image->debug)) {
		if (image->debug != image->code)
			binary_close(image->debug);
		image->debug = binary;
	}
	if (binary == image->code || binary == image->debug)
		verbose("using '%s' for %s", binary->path, image->object.path);
	else
		binary_close(binary);
}

static void adopt_if_id(struct image *image, struct binary *binary, const char *build_id)
{
	if (binary && binary->build_id == build_id)
		adopt(image, binary);
	else
		binary_close(binary);
}

static void try_own_path(struct image *image)
{
	const char *build_id = image->object.build_id;
	struct binary *binary;

	/* With nothing to check it by, the host's own module must not pass for the device's. */
	if (image->raw_path[0] != '/' ||
	    (image->object.kind == OBJECT_MODULE && !build_id && !symbol_settings.sysroot))
		return;
	binary = open_below_root("%s", image->raw_path);
	if (binary && build_id && binary->build_id != build_id)
		image->rejected = printable(binary->path, SIZE_MAX);
	adopt_if_id(image, binary, build_id ?: binary ? binary->build_id : NULL);
}

static void adopt_if_checksum(struct image *image, struct binary *binary, u32 checksum)
{
	size_t size;
	const char *bytes = binary ? elf_rawfile(binary->elf, &size) : NULL;

	if (bytes && crc32_z(0, (const u8 *)bytes, size) == checksum)
		adopt(image, binary);
	else
		binary_close(binary);
}

static void try_debug_link(struct image *image)
{
	g_autofree char *folder = g_path_get_dirname(image->raw_path);
	GElf_Word checksum;
	const char *name;

	if (!image->code || is_complete(image))
		return;
	name = dwelf_elf_gnu_debuglink(image->code->elf, &checksum);
	if (!name)
		return;
	adopt_if_checksum(image, open_below_root("%s/%s", folder, name), checksum);
	adopt_if_checksum(image, open_below_root("%s/.debug/%s", folder, name), checksum);
	adopt_if_checksum(image, open_below_root(DEBUG_FOLDER "%s/%s", folder, name), checksum);
	if (is_complete(image))
		return;
	for (const GSList *path = index_by_name(name); path; path = path->next)
		adopt_if_checksum(image, binary_open(path->data), checksum);
}

static void try_build_id(struct image *image, const char *id)
{
	if (!is_complete(image))
		adopt_if_id(image,
			    open_below_root(DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2),
			    id);
	if (is_complete(image))
		return;
	for (const GSList *path = index_by_build_id(id); path && !is_complete(image);
	     path = path->next)
		adopt_if_id(image, binary_open(path->data), id);
}

static void try_debuginfod(struct image *image, enum debuginfod_file file, const char *id)
{
	g_autofree char *path = debuginfod_fetch(file, id);

	adopt_if_id(image, path ? binary_open(path) : NULL, id);
}

/* Whether @twin is the same program as @found before it was stripped. */
static bool has_same_code(const struct binary *found, const struct binary *twin)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(found->elf, i, &segment); i++) {
		/* The file's header may lie in the segment, and stripping changes it. */
		u64 start = segment.p_vaddr + (segment.p_offset ? 0 : sizeof(GElf_Ehdr));
		struct bytes a = binary_bytes(found, start), b = binary_bytes(twin, start);

		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			return a.size && a.size == b.size && !memcmp(a.at, b.at, a.size);
	}
	return false;
}

/* Buildroot links without build ids unless told otherwise, which leaves only the name. */
static void try_name(struct image *image)
{
	g_autofree char *name = g_path_get_basename(image->raw_path);

	if (is_complete(image) || image->object.kind != OBJECT_FILE)
		return;
	for (const GSList *path = index_by_name(name); path; path = path->next) {
		struct binary *binary = binary_open(path->data);

		if (binary && (!image->code || has_same_code(image->code, binary)))
			adopt(image, binary);
		else
			binary_close(binary);
	}
}

/* Only the report has room for them all, and only at its end. */
static void tell_of_first_miss(const struct image *image)
{
	static bool told;

	if (told || image->code || image->debug || image->object.kind != OBJECT_FILE)
		return;
	told = true;
	say("%s %s, so its functions have no names\n"
	    "give the device's files to --sysroot or --symbols; 'report' ends with all that it lacks",
	    image->object.path,
	    image->rejected ? "is here only as another build" : "was not found");
}

void locate_binaries(struct image *image)
{
	const char *id = image->object.build_id;

	/* With no root to look in, a namesake is the only lead to a build id or a debug link. */
	if (!id && !symbol_settings.sysroot)
		try_name(image);
	if (!image->code)
		try_own_path(image);
	if (!id && image->code)
		id = image->code->build_id;
	if (id)
		try_build_id(image, id);
	try_debug_link(image);
	if (!image->object.build_id && symbol_settings.sysroot)
		try_name(image);

	if (id && !(image->debug && image->debug->has_symtab))
		try_debuginfod(image, DEBUGINFOD_DEBUG_DATA, id);
	if (id && !image->code && image->object.kind == OBJECT_FILE)
		try_debuginfod(image, DEBUGINFOD_EXECUTABLE, id);
	tell_of_first_miss(image);
}

char *locate_jit_map(const struct image *image)
{
	const GSList *indexed = index_by_name(strrchr(image->raw_path, '/') + 1);

	if (indexed)
		return g_strdup(indexed->data);
	/* A pid means nothing on another machine. */
	return image->local ? below_root(image->raw_path) : NULL;
}
