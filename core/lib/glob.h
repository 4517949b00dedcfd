/* SPDX-License-Identifier: MIT */
/*
 * Globs for the names of events and functions: *, ? and sets such as [a-f] or [!0-9], on bytes.
 * musl's fnmatch() would bring 16 KiB of Unicode tables with it.
 */
#pragma once

#include "core/lib/types.h"

bool glob_matches(const char *pattern, const char *name);
bool glob_matches_any_case(const char *pattern, const char *name);
