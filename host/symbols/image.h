/* SPDX-License-Identifier: MIT */
/*
 * An image: an object together with the host's files for it. They are looked for when an address in
 * it is first needed. Images last until the program ends, one for each path and build id.
 */
#pragma once

#include "host/symbols/binary.h"
#include "host/symbols/frame.h"

/* The kernel adds this to the path of a file that was unlinked or replaced while mapped. */
#define DELETED " (deleted)"

/* The most bytes of a vDSO that a recording may carry. */
#define VDSO_SIZE_MAX (256 * KIB)

struct image {
	struct object object;
	const char *raw_path; /* the device's bytes, unescaped */
	u64 text_offset;      /* the lowest file offset at which it was mapped */
	bool local;	      /* the recording was made on this host */
	u64 mapped_on;	      /* if so, the date at which it was first mapped, in ns; or 0 */

	bool loaded;
	struct binary *code; /* with the instructions and .eh_frame, or NULL */
	struct binary
		*debug; /* with the most symbols; it may be the same, and is NULL only if that is */
	const char *rejected; /* a file of its path or name that has another build id, or NULL */
	bool is_rebuilt;      /* that file is a later build, and not just this machine's namesake */
	bool is_doubtful;     /* it has no build id, and its file has changed since it was mapped */
	const char *unread;   /* why debug data that exists is not used, printable; or NULL */

	GArray *symbols; /* or NULL */
	/* Each of these three is NULL until it is needed. */
	GArray *bounds;
	struct plt *plt;
	struct source *source;
	struct jit *jit; /* of an anonymous image */
	bool has_jit_map;
	GHashTable *frames; /* by address */
	GHashTable *steps;  /* the unwinder's, by address */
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

/* Sets unread, for a file that would have helped, unless there is a reason already. */
void image_pass_over(struct image *image, const char *path, const char *reason);

/* Looks for the files and reads the symbols, once. */
void image_load(struct image *image);
/* Turns an offset in the device's file into an address as it was linked. Loads the image. */
bool image_address(struct image *image, u64 offset, u64 *address);

/* Interns @frame with the name and lines of the linked @address. NULL if no function covers it. */
const struct frame *image_describe(struct image *image, u64 address, struct frame frame);
/* The innermost frame at @offset of an image of user space, never NULL. */
const struct frame *image_frame(struct image *image, u64 offset);
