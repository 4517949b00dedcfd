/* SPDX-License-Identifier: MIT */
/*
 * For this folder alone: the user chains that a kernel writes only when the task returns to user
 * space. That may be long after the samples that share one, so the first pass gathers them.
 */
#pragma once

#include <glib.h>

#include "core/record/record.h"

/* What it holds counts against KEEP_MAX. Free it with g_hash_table_unref(). */
GHashTable *deferred_chains_new(void);
/* Takes a CALLCHAIN_DEFERRED. */
void deferred_chains_add(GHashTable *chains, const struct record *record);
/* The addresses that @sample's cookie stands for; none if it has none, or they never came. */
struct words deferred_chain_of(GHashTable *chains, const struct sample *sample);
