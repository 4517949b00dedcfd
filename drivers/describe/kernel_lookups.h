/* SPDX-License-Identifier: MIT */
/*
 * The kernel functions that have been looked up, and the addresses that wait for a pass over
 * kallsyms. For a recording a worker makes the passes, seldom, and names follow their use. Live
 * text cannot go on without its names, so it makes its own. All of this is the loop's thread's.
 */
#pragma once

#include "core/recorder/recorder.h"

/* Starts the worker, as worker_start() does. */
int kernel_lookups_start(void);
extern struct lookups kernel_lookups;
/* Starts the passes that are due, and takes their results. */
extern const struct source kernel_lookup_source;

/* Emits the name of the function at @address, now or once it is found. @recorder may be NULL. */
void kernel_function_want(struct recorder *recorder, u64 address);
/* Without a worker: "name", "name\tmodule" or "", after a pass if it takes one. */
const char *kernel_function_name(u64 address);
/* The same, but NULL in place of a pass. A function has one pointer, until the next pass. */
const char *kernel_function_known(u64 address);
/* A module may now lie where another was. */
void kernel_functions_forget(void);
