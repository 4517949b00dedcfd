/* SPDX-License-Identifier: MIT */
/* The tags in one device's summary: its own through time, and those under which a finding came. */
#pragma once

#include "host/summary/findings.h"

/* The keys that a device, over all its recordings, or a fleet can have. */
#define TAG_KEYS_MAX 64

/* Notes that the finding with this findings_key() came in that recording too. */
void finding_seen_in(struct findings *findings, const char *key, const struct chapter *chapter);
/* The same for the recordings that @finding itself names. */
void finding_note_tags(struct findings *findings, const struct finding *finding);

/* Adds the fields of docs/fleet.md to @summary, and to its findings. */
void summary_add_tags(json_t *summary, const struct findings *findings);
