/* SPDX-License-Identifier: MIT */
/*
 * The executable mappings of processes, in fixed tables that the caller owns.
 *
 * A process holds the index of a list, newest mapping first. Lists never change, they only grow at
 * the head: so a fork shares its parent's at no cost, and a newer mapping hides an older one at the
 * same address. Nothing is freed singly. Now and then the owner marks the lists that it
 * still wants and sweeps away the rest.
 */
#pragma once

#include "core/record/abi.h"

/* Index 0 of both tables is unused, so 0 is the empty list. */
typedef u16 map_list;

/* A longer path keeps its end. */
#define MAP_PATH_SIZE (IS_ENABLED(CONFIG_TINY) ? 96 : 224)

struct map {
	u64 start, length, offset;
	map_list older;
	u16 file; /* 0 if the entry is free */
	u8 prot, flags;
	bool marked;
};

struct mapped_file {
	union file_id id;
	u32 hash; /* 0 if the entry is free */
	bool has_build_id;
	bool marked;
	char path[MAP_PATH_SIZE];
};

struct maps {
	struct map *maps;
	struct mapped_file *files;
	u16 max_maps, max_files;
	u16 next_map; /* none before it is free */
};

/* Returns @list, with a new head unless it has that mapping already; or 0 if a table is full. */
map_list maps_add(struct maps *maps, map_list list, const struct mmap2_body *body, const char *path,
		  bool has_build_id);
/* The newest mapping in @list that holds @address, or NULL. */
const struct map *maps_find(const struct maps *maps, map_list list, u64 address);
/* The last byte of the highest mapping in @list. */
u64 maps_last_address(const struct maps *maps, map_list list);

typedef void map_fn(void *context, const struct map *map, const struct mapped_file *file);

/* Visits @list oldest first. @visit must not use @maps. */
void maps_each(struct maps *maps, map_list list, map_fn *visit, void *context);

void maps_mark(struct maps *maps, map_list list);
/* Frees all that is not marked. Returns whether that leaves a fair share of both tables free. */
bool maps_sweep(struct maps *maps);
