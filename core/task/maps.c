// SPDX-License-Identifier: MIT
#include "core/task/maps.h"

#include <string.h>

/* Sweeping again at once would cost more than evicting a little further. */
#define FAIR_SHARE 8

static u32 hash_bytes(u32 hash, const void *bytes, size_t size)
{
	for (const u8 *byte = bytes; size--; byte++)
		hash = hash * 31 + *byte;
	return hash;
}

static u16 intern_file(struct maps *maps, const union file_id *id, const char *path,
		       bool has_build_id)
{
	size_t size = strlen(path) + 1;
	struct mapped_file *file;
	u16 vacant = 0;
	u32 hash;

	if (size > MAP_PATH_SIZE) {
		path += size - MAP_PATH_SIZE;
		size = MAP_PATH_SIZE;
	}
	hash = hash_bytes(hash_bytes(has_build_id, id, sizeof(*id)), path, size) | 1;
	for (u16 i = 1; i < maps->max_files; i++) {
		file = &maps->files[i];
		if (file->hash == hash && !memcmp(&file->id, id, sizeof(*id)) &&
		    !strcmp(file->path, path))
			return i;
		if (!file->hash && !vacant)
			vacant = i;
		/* Entries fill from the front, and one that was never used ends the search. */
		if (!file->hash && !file->path[0])
			break;
	}
	if (!vacant)
		return 0;
	file = &maps->files[vacant];
	file->id = *id;
	file->hash = hash;
	file->has_build_id = has_build_id;
	memcpy(file->path, path, size);
	return vacant;
}

/* A JIT makes the same pages executable again and again. */
static bool adds_nothing(const struct maps *maps, map_list list, const struct map *added)
{
	for (const struct map *map; list; list = map->older) {
		map = &maps->maps[list];
		if (added->start - map->start < map->length)
			return added->start + added->length <= map->start + map->length &&
			       added->start - added->offset == map->start - map->offset &&
			       added->file == map->file;
		if (map->start - added->start < added->length)
			break;
	}
	return false;
}

map_list maps_add(struct maps *maps, map_list list, const struct mmap2_body *body, const char *path,
		  bool has_build_id)
{
	const struct map map = {
		.start = body->start,
		.length = body->length,
		.offset = body->offset,
		.older = list,
		.file = intern_file(maps, &body->file, *path ? path : "//anon", has_build_id),
		.prot = body->prot,
		.flags = body->flags,
	};
	u16 index = max(maps->next_map, 1);

	if (adds_nothing(maps, list, &map))
		return list;
	while (index < maps->max_maps && maps->maps[index].file)
		index++;
	maps->next_map = index;
	if (!map.file || index == maps->max_maps)
		return 0;
	maps->maps[index] = map;
	return index;
}

const struct map *maps_find(const struct maps *maps, map_list list, u64 address)
{
	for (; list; list = maps->maps[list].older)
		if (address - maps->maps[list].start < maps->maps[list].length)
			return &maps->maps[list];
	return NULL;
}

u64 maps_last_address(const struct maps *maps, map_list list)
{
	u64 end = 0;

	for (; list; list = maps->maps[list].older)
		end = max(end, maps->maps[list].start + maps->maps[list].length);
	return end - 1;
}

static map_list reverse(struct maps *maps, map_list list)
{
	map_list reversed = 0;

	while (list) {
		map_list next = maps->maps[list].older;

		maps->maps[list].older = reversed;
		reversed = list;
		list = next;
	}
	return reversed;
}

/* Turning the list round and back takes no memory, however long it is. */
void maps_each(struct maps *maps, map_list list, map_fn *visit, void *context)
{
	map_list oldest = reverse(maps, list);

	for (map_list i = oldest; i; i = maps->maps[i].older)
		visit(context, &maps->maps[i], &maps->files[maps->maps[i].file]);
	reverse(maps, oldest);
}

void maps_mark(struct maps *maps, map_list list)
{
	for (; list && !maps->maps[list].marked; list = maps->maps[list].older) {
		maps->maps[list].marked = true;
		maps->files[maps->maps[list].file].marked = true;
	}
}

/* It writes to no entry that was never used, as that would make its page resident. */
bool maps_sweep(struct maps *maps)
{
	unsigned int free_maps = 0, free_files = 0;

	for (struct map *map = maps->maps + 1; map < maps->maps + maps->max_maps; map++) {
		free_maps += !map->marked;
		if (map->marked)
			map->marked = false;
		else if (map->file)
			map->file = 0;
	}
	for (struct mapped_file *file = maps->files + 1; file < maps->files + maps->max_files;
	     file++) {
		free_files += !file->marked;
		if (file->marked)
			file->marked = false;
		else if (file->hash)
			file->hash = 0;
	}
	maps->next_map = 1;
	return free_maps > maps->max_maps / FAIR_SHARE && free_files > maps->max_files / FAIR_SHARE;
}
