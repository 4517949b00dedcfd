/* SPDX-License-Identifier: MIT */
/*
 * An image: an object together with the host's files for it. They are looked for when an address in
 * it is first needed. Images last until the program ends, one for each path and build id.
 */
#pragma once

#include "host/symbols/binary.h"
#include "host/symbols/frame.h"

/* The most bytes of a vDSO that a recording may carry. */
#define VDSO_SIZE_MAX (256 * KIB)

struct image {
	struct object object;
	const char *raw_path; /* the device's bytes, unescaped */
	u64 text_offset;      /* the lowest file offset at which it was mapped */
	bool local;	      /* the recording was made on this host */

	bool loaded;
	struct binary *code; /* with the instructions and .eh_frame, or NULL */
	struct binary
		*debug; /* with the most symbols; it may be the same, and is NULL only if that is */
	const char *rejected;  /* a file at its path that has another build id, or NULL */
	GArray *symbols;       /* or NULL */
	struct source *source; /* or NULL */
	GHashTable *frames;    /* by address */
	GHashTable *steps;     /* the unwinder's, by address */
};

static inline struct image *image_of(const struct object *object)
{
	return container_of(object, struct image, object);
}

struct image *image_get(enum object_kind kind, const char *path, const char *build_id);
/* The image of a vDSO that a recording carries; NULL if @bytes are no ELF file. */
struct image *image_of_vdso(struct bytes bytes);
/* Stands in for addresses in no mapping. */
struct image *image_unknown(void);

/* Looks for the files and reads the symbols, once. */
void image_load(struct image *image);
/* Turns an offset in the device's file into an address as it was linked. Loads the image. */
bool image_address(struct image *image, u64 offset, u64 *address);

/* Interns @frame with the name and lines of the linked @address. NULL if no symbol covers it. */
const struct frame *image_describe(struct image *image, u64 address, struct frame frame);
/* The innermost frame at @offset of an image of user space, never NULL. */
const struct frame *image_frame(struct image *image, u64 offset);
