/* SPDX-License-Identifier: MIT */
/* Turns those of perf's feature sections that the views can use into notes. */
#pragma once

#include "host/perfdata/catalog.h"

/* The key of the NOTE_INFO line that marks an import. */
#define INFO_IMPORTED "imported"

void import_info(struct stream *stream, const char *key, const char *value);
/* Passes over an unknown feature, and over what is damaged in a known one. */
void import_feature(struct stream *stream, struct catalog *catalog, u64 feature,
		    struct cursor section);
