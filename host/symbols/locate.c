// SPDX-License-Identifier: MIT
#include "host/symbols/locate.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "core/lib/message.h"
#include "host/symbols/debug_data.h"
#include "host/symbols/debuginfod.h"
#include "host/symbols/index.h"
#include "host/symbols/settings.h"
#include "host/symbols/sysroot.h"

#define DEBUG_FOLDER "/usr/lib/debug"
/* A recording rounds its times. */
#define DATE_ERROR (10 * NSEC_PER_MSEC)

static int richness(const struct binary *binary)
{
	return binary ? 1 + 2 * binary->has_symtab + binary->has_dwarf : 0;
}

static bool is_complete(const struct image *image)
{
	return image->code && image->debug && image->debug->has_symtab &&
	       (image->debug->has_dwarf || image->object.kind == OBJECT_MODULE);
}

/* Takes @binary, which may be NULL, for whatever it does better than those already found. */
static void adopt(struct image *image, struct binary *binary)
{
	if (!binary)
		return;
	if (binary->is_cut)
		image_pass_over(image, binary->path, "is cut short: copy it again");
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
	binary = sysroot_open(image, "%s", image->raw_path);
	if (binary && build_id && binary->build_id != build_id) {
		image->rejected = printable(binary->path, SIZE_MAX);
		image->is_rebuilt = image->local || symbol_settings.sysroot;
	}
	adopt_if_id(image, binary, build_id ?: binary ? binary->build_id : NULL);
}

/* Of the file as it is stored: our mapping of it may have been changed. */
static bool has_checksum(const char *path, u32 checksum)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);

	return file && crc32_z(0, (const u8 *)g_mapped_file_get_contents(file),
			       g_mapped_file_get_length(file)) == checksum;
}

static void adopt_if_checksum(struct image *image, struct binary *binary, u32 checksum)
{
	if (binary && has_checksum(binary->path, checksum)) {
		adopt(image, binary);
		return;
	}
	/* A link may have the name of the stripped file itself. */
	if (binary && (binary->has_symtab || binary->has_dwarf || binary->is_cut))
		image_pass_over(
			image, binary->path,
			"fails the checksum in .gnu_debuglink: give the debug file of this build");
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
	adopt_if_checksum(image, sysroot_open(image, "%s/%s", folder, name), checksum);
	adopt_if_checksum(image, sysroot_open(image, "%s/.debug/%s", folder, name), checksum);
	adopt_if_checksum(image, sysroot_open(image, DEBUG_FOLDER "%s/%s", folder, name), checksum);
	if (is_complete(image))
		return;
	for (const GSList *path = index_by_name(name); path; path = path->next)
		adopt_if_checksum(image, binary_open(path->data), checksum);
}

static void try_build_id(struct image *image, const char *id)
{
	if (!is_complete(image))
		adopt_if_id(
			image,
			sysroot_open(image, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2),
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

/* Buildroot links without build ids by default, which leaves only the name. */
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

/* A build tree has no paths to go by, but it may have a file of that name. */
static void look_for_later_build(struct image *image)
{
	g_autofree char *name = g_path_get_basename(image->raw_path);
	const GSList *namesake = index_by_name(name);

	if (namesake && !image->is_rebuilt) {
		image->rejected = printable(namesake->data, SIZE_MAX);
		image->is_rebuilt = true;
	}
}

/* Without a build id, only its date tells whether this machine's file is the one that ran. */
static bool has_changed(const struct image *image)
{
	struct stat status;

	return image->mapped_on && g_str_equal(image->code->path, image->raw_path) &&
	       !stat(image->raw_path, &status) &&
	       status.st_mtim.tv_sec * NSEC_PER_SEC + status.st_mtim.tv_nsec >
		       image->mapped_on + DATE_ERROR;
}

/* The build id vouches for it, wherever a relative path leads. */
static struct binary *open_shared(struct image *image, const char *path, const char *id)
{
	g_autofree char *folder = g_path_get_dirname(image->debug->path);
	g_autofree char *beside = g_build_filename(folder, path, NULL);
	struct image shared = { .object.path = printable(path, SIZE_MAX) };

	adopt_if_id(&shared, *path == '/' ? sysroot_open(image, "%s", path) : binary_open(beside),
		    id);
	if (!shared.debug)
		try_build_id(&shared, id);
	if (!shared.debug)
		try_debuginfod(&shared, DEBUGINFOD_DEBUG_DATA, id);
	return shared.debug;
}

/* All the files of a package share one. */
void locate_shared(struct image *image)
{
	static GHashTable *by_id;
	const char *id, *path = debug_data_shared_path(image->debug, &id);

	if (!path)
		return;
	if (!by_id)
		by_id = g_hash_table_new(NULL, NULL);
	image->debug->shared = g_hash_table_lookup(by_id, id) ?: open_shared(image, path, id);
	g_hash_table_insert(by_id, (void *)id, image->debug->shared);
	if (!image->debug->shared)
		binary_unread(image->debug,
			      "dwz moved a part of it to '%s', build id %s, which was not found: "
			      "give that file to --symbols",
			      path, id);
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

	if (is_complete(image))
		image->unread = NULL;
	if (!image->debug && image->object.build_id)
		look_for_later_build(image);
	image->is_doubtful = !image->object.build_id && image->code && has_changed(image);
}
