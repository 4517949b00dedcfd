/* SPDX-License-Identifier: MIT */
/* A tag in a recording: the info line "tag.KEY=VALUE". */
#pragma once

#include <string.h>

#include "core/lib/types.h"

#define TAG_INFO      "tag."
#define TAGS_MAX      16
#define TAG_KEY_MAX   32
#define TAG_VALUE_MAX 128

static inline bool tag_key_is_valid(const char *key)
{
	size_t length = strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_");

	return key[0] >= 'a' && !key[length] && length <= TAG_KEY_MAX;
}
