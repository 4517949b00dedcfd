// SPDX-License-Identifier: MIT
#include "host/symbols/image.h"

#include <string.h>

#include "host/symbols/intern.h"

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

void image_pass_over(struct image *image, const char *path, const char *reason)
{
	g_autofree char *text = g_strdup_printf("'%s' %s", path, reason);

	image->unread = image->unread ?: printable(text, SIZE_MAX);
}
