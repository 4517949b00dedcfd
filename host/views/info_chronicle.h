/* SPDX-License-Identifier: MIT */
/* The part of 'info' that is about the whole file: tiers, boots, recordings and incidents. */
#pragma once

#include <jansson.h>

#include "host/session/chronicle.h"
#include "host/session/selection.h"

static inline void set_number(json_t *object, const char *key, u64 value)
{
	json_object_set_new(object, key, json_integer((json_int_t)min(value, INT64_MAX)));
}

static inline bool is_asked_for(struct period dates)
{
	return !period_is_empty(period_overlap(dates, selection_dates()));
}

static inline bool incident_is_asked_for(const struct incident *incident)
{
	return is_asked_for((struct period){ incident->date, incident->last_date });
}

/* Boots and incidents are those that --since and --until admit. @shown is a recording's index. */
void chronicle_print(const struct chronicle *chronicle, unsigned int shown);
json_t *boots_as_json(const struct chronicle *chronicle);
void chronicle_add_json(const struct chronicle *chronicle, json_t *root);
