/* SPDX-License-Identifier: MIT */
/*
 * The summary of many files. Each is read by a process of its own, so nothing of it stays in
 * memory but findings that are new, and no file can end the run.
 */
#pragma once

#include <glib.h>
#include <jansson.h>

/* The files that a finding names, and that the list of unreadable ones does. */
#define FLEET_EXAMPLES	     5
#define FLEET_UNREADABLE_MAX 1000

/* Gets each boot, with its "file". They are not kept. */
typedef void boot_fn(void *context, const json_t *boot);

/* The object of docs/fleet.md, without "boots", for the lists of group_piece_files(). Files that
 * cannot be read are reported. */
json_t *fleet_summary(const GPtrArray *devices, boot_fn *take_boot, void *context);
