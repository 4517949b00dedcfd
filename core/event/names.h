/* SPDX-License-Identifier: MIT */
/*
 * The generic events, which have the same names and numbers on every machine.
 *
 * Names come in word lists, which cost no pointers: a space separates two entries and a bar the
 * spellings of one, as in "cycles|cpu-cycles instructions". An entry's number is its place in the
 * list. Letter case does not matter.
 */
#pragma once

#include "core/lib/buf.h"
#include "core/record/abi.h"

#define EVENT_NAME_MAX 128

/* The number of the entry that has the @length bytes of @word as a spelling, or -ENOENT. */
int words_find(const char *list, const char *word, size_t length);
/* Adds the first spelling of entry @number to @word. Returns false past the end of the list. */
bool words_get(const char *list, u64 number, struct buf *word);

/* These set type and config, if @name is an event of that sort. */
bool event_find_generic(const char *name, size_t length, struct perf_event_attr *attr);
bool event_find_cache(const char *name, struct perf_event_attr *attr);
/* rNNN, with NNN in hex */
bool event_find_raw(const char *name, struct perf_event_attr *attr);

/* Adds the name of a hardware, software or cache event to @name. Returns false if it has none. */
bool event_generic_name(u32 type, u64 config, struct buf *name);

/* Visits each hardware, software and cache event until @visit returns other than 0. */
int event_each_generic(int (*visit)(void *context, const char *name, u32 type, u64 config),
		       void *context);
