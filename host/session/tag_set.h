/* SPDX-License-Identifier: MIT */
/* The tags of a recording. A set is interned, so equal ones have the same address, and it lasts. */
#pragma once

#include <jansson.h>

#include "core/record/tag.h"
#include "host/session/session.h"

struct tag_set {
	/* Printable and interned, in the order of the keys. The last has NULLs. */
	struct info_line lines[TAGS_MAX + 1];
};

#define for_each_tag_in(tag, set) for (const struct info_line *tag = (set)->lines; tag->key; tag++)

/* It is never NULL. What no mote writes, such as a bad key, is left out. */
const struct tag_set *session_tags(const struct session *session);
/* An object of strings. */
json_t *tags_as_json(const struct tag_set *set);
/* The key as a label, which is "tag_KEY" if an export has a label of that name. It is interned. */
const char *tag_label(const struct info_line *tag);
