/* SPDX-License-Identifier: MIT */
/* The summary of one file, as the JSON object that docs/summary.md describes. */
#pragma once

#include "host/summary/findings.h"

json_t *device_summary(struct evidence *evidence);

/* Of such an object, or of one inside it: 0 or NULL if it has no such field. */
static inline u64 number_in(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static inline const char *string_in(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static inline void add_to(json_t *object, const char *key, u64 amount)
{
	json_object_set_new(object, key,
			    json_integer((json_int_t)(number_in(object, key) + amount)));
}
