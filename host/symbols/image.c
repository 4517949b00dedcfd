// SPDX-License-Identifier: MIT
#include "host/symbols/image.h"

#include <string.h>

#include "host/symbols/keep.h"
#include "host/symbols/locate.h"
#include "host/symbols/mapfile.h"
#include "host/symbols/settings.h"
#include "host/symbols/source.h"
#include "host/symbols/symtab.h"

/* The kernel adds this to the path of a file that was unlinked or replaced while mapped. */
#define DELETED " (deleted)"

static guint image_hash(const void *key)
{
	const struct object *object = key;
	const void *names[] = { object->path, object->build_id };

	return hash_bytes(names, sizeof(names));
}

static gboolean image_equal(const void *first, const void *second)
{
	const struct object *a = first, *b = second;

	return a->kind == b->kind && a->path == b->path && a->build_id == b->build_id;
}

/* perf names a module by its file, and the kernel by that name with underscores. */
static const char *module_name(const char *file)
{
	const char *suffix = strstr(file, ".ko");
	g_autofree char *name = NULL;

	if (!suffix)
		return printable(file, SIZE_MAX);
	name = g_strdup_printf("[%.*s]", (int)(suffix - file), file);
	return printable(g_strdelimit(name, "-", '_'), SIZE_MAX);
}

static const char *short_name(enum object_kind kind, const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *file = slash && slash[1] ? slash + 1 : path;

	if (kind == OBJECT_MODULE)
		return module_name(file);
	if (kind == OBJECT_KERNEL)
		file = "[kernel]";
	else if (kind == OBJECT_ANONYMOUS)
		file = "[jit]";
	return printable(file, SIZE_MAX);
}

struct image *image_get(enum object_kind kind, const char *path, const char *build_id)
{
	static GHashTable *images;
	size_t length = strlen(path) - (g_str_has_suffix(path, DELETED) ? strlen(DELETED) : 0);
	struct image wanted = {
		.object = { .path = printable(path, length), .build_id = build_id, .kind = kind },
		.text_offset = UINT64_MAX,
	};
	struct image *image;
	char *raw_path;

	if (!images)
		images = g_hash_table_new(image_hash, image_equal);
	image = g_hash_table_lookup(images, &wanted);
	if (image)
		return image;

	raw_path = keep(path, length + 1);
	raw_path[length] = '\0';
	image = keep(&wanted, sizeof(wanted));
	image->raw_path = raw_path;
	image->object.name = short_name(kind, raw_path);
	image->object.id = g_hash_table_size(images) + 1;
	g_hash_table_add(images, image);
	return image;
}

struct image *image_unknown(void)
{
	static struct image *unknown;

	if (!unknown)
		unknown = image_get(OBJECT_NONE, "[unknown]", NULL);
	return unknown;
}

struct image *image_of_vdso(struct bytes bytes)
{
	struct binary *binary;
	struct image *image;
	g_autofree char *digest = NULL;

	if (!bytes.size || bytes.size > VDSO_SIZE_MAX)
		return NULL;
	binary = binary_from_bytes("[vdso]", bytes);
	if (!binary)
		return NULL;

	/* Without an id of its own, its content must tell it from another device's. */
	digest = g_compute_checksum_for_data(G_CHECKSUM_SHA1, bytes.at, bytes.size);
	image = image_get(OBJECT_VDSO, "[vdso]", binary->build_id ?: printable(digest, SIZE_MAX));
	if (image->code)
		binary_close(binary);
	else
		image->code = image->debug = binary;
	return image;
}

void image_load(struct image *image)
{
	enum object_kind kind = image->object.kind;

	if (image->loaded)
		return;
	image->loaded = true;

	if (kind == OBJECT_ANONYMOUS) {
		g_autofree char *path = locate_jit_map(image);

		image->symbols = path ? mapfile_read_jit(path) : NULL;
	} else if (kind != OBJECT_NONE && kind != OBJECT_KSYMBOL) {
		if (!image->debug)
			locate_binaries(image);
		image->symbols = image->debug ? binary_symbols(image->debug) : NULL;
	}
}

bool image_address(struct image *image, u64 offset, u64 *address)
{
	image_load(image);
	*address = offset;
	if (!image->debug)
		return image->symbols;
	return binary_address(image->code ?: image->debug, offset, image->text_offset, address);
}

const struct frame *image_describe(struct image *image, u64 address, struct frame frame)
{
	const struct symbol *symbol = symtab_at(image->symbols, address);

	if (!symbol)
		return NULL;
	frame.function = function_name(symbol->name);
	frame.offset = address - symbol->start;

	if (!image->source && !symbol_settings.no_source && image->debug &&
	    binary_dwarf(image->debug))
		image->source = source_new(image->debug->dwarf);
	return image->source ? source_expand(image->source, address, frame) : frame_intern(&frame);
}

static const struct frame *resolve(struct image *image, u64 offset)
{
	const struct frame unnamed = { .object = &image->object, .address = offset };
	const struct frame *frame = NULL;
	u64 address;

	if (image_address(image, offset, &address))
		frame = image_describe(image, address, unnamed);
	return frame ?: frame_intern(&unnamed);
}

const struct frame *image_frame(struct image *image, u64 offset)
{
	const struct frame *frame;

	if (!image->frames)
		image->frames = number_table_new(NULL);
	frame = g_hash_table_lookup(image->frames, &offset);
	if (!frame) {
		frame = resolve(image, offset);
		g_hash_table_insert(image->frames, (void *)&frame->address, (void *)frame);
	}
	return frame;
}
