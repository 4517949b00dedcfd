/* SPDX-License-Identifier: MIT */
/*
 * The kernel functions that samples refer to. In live text, a name that is not known yet costs a
 * pass over kallsyms, which also finds all that has been wanted: so want the names of as many
 * samples as are at hand, then print. Guard calls with IS_ENABLED(CONFIG_KERNEL_SYMBOLS).
 */
#pragma once

#include "core/lib/buf.h"
#include "core/recorder/recorder.h"

/*
 * Wants the kernel's part of the IP and the call chain, and the fields that name a function.
 * @recorder is NULL for live text. Returns what a describer does.
 */
bool kernel_names_want(struct recorder *recorder, const struct record *sample);

/* Only the fields, of a sample that has a format. Returns whether its event has any. */
bool kernel_names_want_fields(struct recorder *recorder, const struct record *sample);

/* Appends the name of the kernel function at @address, or the address if it has none. */
void kernel_name_print(struct buf *text, u64 address);
