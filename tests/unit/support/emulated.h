/* SPDX-License-Identifier: MIT */
/*
 * An emulated medium. It fails the test if the ring breaks a rule of the real thing, injects
 * errors, and can show at any write or erase what a power cut then might leave.
 */
#pragma once

#include <glib.h>

#include "drivers/sink/ring/medium.h"

#define EMULATED_ERASE_UNITS_MAX 512

struct geometry {
	const char *name;
	enum medium_kind kind;
	u32 size, write_unit, erase_unit;
	u64 bad; /* a bit for each of the first 64 erase units */
};

extern const struct geometry disk_geometry, nor_geometry, nand_geometry, ram_geometry;

struct emulated {
	struct medium medium;
	struct geometry geometry;
	u8 *bytes;     /* as reads see them */
	u8 *durable;   /* as of the last operation that was complete, or for a disk the last sync */
	bool *touched; /* for each sector of a disk, since then */
	u32 erases[EMULATED_ERASE_UNITS_MAX];
	u64 bytes_read, bytes_written;
	/* How far round the medium the last write or erase was, and the farthest before any cut. */
	u64 position, odometer;

	/* Called when the bytes show an operation, and the durable ones do not yet. */
	void (*during)(struct emulated *device, void *context);
	void *context;
	/* The next so many fail. */
	unsigned int failing_writes, failing_erases, failing_syncs;
};

/* It starts out erased. */
struct emulated *emulated_new(const struct geometry *geometry);
/* A new device with what a power cut leaves. With @garbage, a disk may spoil whole write units. */
struct emulated *emulated_cut(const struct emulated *device, GRand *random, bool garbage);
/* The least number of cuts on each medium: MOTE_EMULATED_CUTS, or else 0. */
unsigned int emulated_cuts_wanted(void);
void emulated_free(struct emulated *device);
