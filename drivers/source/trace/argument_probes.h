/* SPDX-License-Identifier: MIT */
/*
 * The kprobes that show paths and socket addresses. They read the kernel's own copy of an argument,
 * so it is what the call acted on: the program's memory may be paged out at the call's entry, and
 * changed or gone by the time that mote could read it.
 *
 * Only a probe that is defined in tracefs can fetch memory, and that outlives a killed mote, though
 * switched off. So each run has a group named by its pid, and removes those of dead runs.
 * Errors are negative and silent.
 */
#pragma once

#include "core/lib/buf.h"

/* Fields: path, the program's pointer; __path_val, the text; and error. */
#define PATH_PROBE "path"
/* Fields: pointer, the program's or 0; size; and data. */
#define ADDRESS_PROBE "address"

/* Defines one of these two, and adds the name of its event to @event. */
int argument_probe_define(const char *probe, struct buf *event);
/* Removes those of this run, which must be closed, and those of any run that is over. */
void argument_probes_remove(void);
/* For doctor: defines one and removes it. */
int argument_probe_try(const char *probe);
