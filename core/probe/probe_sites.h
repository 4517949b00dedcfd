/* SPDX-License-Identifier: MIT */
/*
 * From a uprobe:, uretprobe: or usdt: event to the places in its file. The device and 'mote-host
 * probe' both use this, so they find and refuse the same.
 */
#pragma once

#include "core/event/spec.h"
#include "core/probe/probe_safety.h"

/* Of one name: static functions may share it, and a USDT probe is copied where it is inlined. */
#define PROBE_SITES_MAX 64
/* The longest text of probe_fingerprint(), with its NUL. */
#define FINGERPRINT_MAX 41

/* Both count from the start of the file. */
struct probe_site {
	u64 offset;
	u64 semaphore;	       /* or 0 */
	const char *arguments; /* of a USDT probe, as probe_arguments.h has them; else NULL */
};

typedef int probe_site_fn(void *context, const struct probe_site *site);

/* Visits each. Returns 0, an error of @visit, or a reported one if there is none or one is unsafe.
 */
int probe_sites_each(const struct spec *spec, const struct probed_file *file, probe_site_fn *visit,
		     void *context);

/* Adds what tells this build from others: its build id, or else a checksum of the code at @offset.
 */
void probe_fingerprint(const struct elf_image *elf, u64 offset, struct buf *text);
