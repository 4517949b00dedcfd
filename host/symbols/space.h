/* SPDX-License-Identifier: MIT */
/*
 * An address space: which image lies where. A fork shares all of its parent's that neither
 * changes, and each change takes logarithmic time and memory. NULL is the empty space.
 */
#pragma once

#include "host/symbols/image.h"

struct mapping {
	u64 start, end;
	u64 offset; /* in the image, of start */
	struct image *image;
	const char *function; /* if the whole mapping is one, as a BPF program is */
};

struct space;

struct space *space_share(struct space *space);
void space_release(struct space *space);

/* Replaces what lay in the mapping's range. Without an image it only clears the range. */
void space_map(struct space **space, const struct mapping *mapping);

/* NULL if nothing is mapped there. The mapping lasts until the space changes. */
const struct mapping *space_find(const struct space *space, u64 address);

/* The last of the mappings that reach into the range, or NULL. */
const struct mapping *space_find_within(const struct space *space, u64 start, u64 end);

/* The highest address that is mapped, or 0. */
u64 space_last_address(const struct space *space);

static inline u64 mapping_offset(const struct mapping *mapping, u64 address)
{
	return address - mapping->start + mapping->offset;
}

/* The innermost frame at a process's @address, never NULL. */
const struct frame *space_frame(const struct space *space, u64 address);
