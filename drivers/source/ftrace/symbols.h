/* SPDX-License-Identifier: MIT */
/*
 * Names of kernel functions, for the live views. Recordings get theirs from symbols_source, which
 * shares the table. A name that is not known yet costs a pass over kallsyms, which also resolves
 * all that has been wanted: so want the names of as many samples as are at hand, then print.
 * Guard calls with IS_ENABLED(CONFIG_KERNEL_SYMBOLS).
 */
#pragma once

#include "core/lib/buf.h"
#include "core/record/record.h"

/* Wants the kernel's part of the IP and the call chain, and the fields that name a function. */
void symbols_want(const struct record *sample);

/* Appends the name of the kernel function at @address, or the address if it has none. */
void symbols_print(struct buf *text, u64 address);
