// SPDX-License-Identifier: MIT
#include "host/symbols/jit_maps.h"

#include <stdlib.h>

#include "core/lib/message.h"
#include "host/symbols/function_table.h"
#include "host/symbols/intern.h"
#include "host/symbols/mapfile.h"
#include "host/symbols/settings.h"
#include "host/symbols/sysroot.h"

struct jit_map {
	char *path;
	u32 pid;
	bool is_read;
	struct space *functions;
};

struct jit {
	u32 pid;
	struct space *ranges;
	struct jit_map *map; /* once one fits */
	bool is_ambiguous;
};

/* By pid. */
static GHashTable *processes;

struct image *jit_image(u32 pid, bool local)
{
	g_autofree char *path = g_strdup_printf("/tmp/perf-%u.map", pid);
	struct image *image = image_get(OBJECT_ANONYMOUS, path, NULL);

	image->local = local;
	if (!processes)
		processes = g_hash_table_new(NULL, NULL);
	if (!image->jit) {
		image->jit = keep(&(struct jit){ .pid = pid }, sizeof(struct jit));
		g_hash_table_insert(processes, GUINT_TO_POINTER(pid), image->jit);
	}
	return image;
}

void jit_add_range(struct image *image, u64 start, u64 end)
{
	space_map(&image->jit->ranges, &(struct mapping){ start, end, .image = image });
}

static int by_pid(const void *first, const void *second)
{
	const struct jit_map *a = first, *b = second;

	return compare(a->pid, b->pid) ?: strcmp(a->path, b->path);
}

static const GArray *all_maps(bool local)
{
	static GArray *maps[2];
	g_autoptr(GPtrArray) paths = NULL;

	if (maps[local])
		return maps[local];
	maps[local] = g_array_new(false, false, sizeof(struct jit_map));
	paths = sysroot_jit_maps(local);
	for (unsigned int i = 0; i < paths->len; i++) {
		struct jit_map map = { paths->pdata[i] };

		map.pid = strtoul(strrchr(map.path, '/') + strlen("/perf-"), NULL, 10);
		g_array_append_val(maps[local], map);
	}
	g_array_sort(maps[local], by_pid);
	return maps[local];
}

static const struct space *functions_of(struct jit_map *map)
{
	if (!map->is_read)
		map->functions = mapfile_read_jit(map->path);
	map->is_read = true;
	return map->functions;
}

static struct jit_map *own_map(const struct image *image, u64 start, u64 end)
{
	const GArray *maps = all_maps(image->local);

	for (unsigned int i = 0; i < maps->len; i++) {
		struct jit_map *map = &g_array_index(maps, struct jit_map, i);

		if (map->pid == image->jit->pid && space_find_within(functions_of(map), start, end))
			return map;
	}
	return NULL;
}

bool jit_names_range(struct image *image, u64 start, u64 end)
{
	return own_map(image, start, end);
}

/* Without ASLR, or after a fork, another process has its own code at the same addresses. */
static bool is_taken(const struct jit_map *map, u64 address)
{
	const struct jit *owner = g_hash_table_lookup(processes, GUINT_TO_POINTER(map->pid));

	return owner && space_find(owner->ranges, address);
}

static struct jit_map *foreign_map(struct image *image, u64 address)
{
	const GArray *maps = all_maps(image->local);
	struct jit_map *found = NULL;
	u32 pid = image->jit->pid;

	for (unsigned int i = 0; i < min(maps->len, JIT_FOREIGN_MAPS_MAX); i++) {
		struct jit_map *map = &g_array_index(maps, struct jit_map, i);
		const struct mapping *function;

		function = is_taken(map, address) ? NULL : space_find(functions_of(map), address);
		if (function && found &&
		    strcmp(function->function, space_find(found->functions, address)->function)) {
			image->jit->is_ambiguous = true;
			say("both '%s' and '%s' fit the generated code of process %u, so it has no names\n"
			    "rename the right one to perf-%u.map",
			    found->path, map->path, pid, pid);
			return NULL;
		}
		if (function && !found)
			found = map;
	}
	if (found && !symbol_settings.no_hint)
		say("process %u is taken to have written '%s' in a pid namespace: the addresses fit",
		    pid, found->path);
	return found;
}

/* One of its own pid is tried each time, since a pid may pass to another process. */
static struct jit_map *choose_map(struct image *image, u64 address)
{
	struct jit *jit = image->jit;
	const struct mapping *range = space_find(jit->ranges, address);
	struct jit_map *own = own_map(image, address, address + 1);

	if (!own && range)
		own = own_map(image, range->start, range->end);
	if (own && own != jit->map)
		verbose("using '%s' for process %u", own->path, jit->pid);
	if (own || (!jit->map && !jit->is_ambiguous))
		jit->map = own ?: foreign_map(image, address);
	return jit->map;
}

const struct frame *jit_describe(struct image *image, u64 address, struct frame frame)
{
	const struct jit_map *map = choose_map(image, address);
	const struct mapping *function = map ? space_find(map->functions, address) : NULL;

	image->has_jit_map = map;
	if (!function)
		return NULL;
	frame.function = function_name(function->function);
	frame.offset = mapping_offset(function, address);
	return frame_intern(&frame);
}
