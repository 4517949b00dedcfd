/* SPDX-License-Identifier: MIT */
/*
 * For this folder alone: the parts of the page's data. Its size is bounded whatever the file holds,
 * since time is cut into PAGE_BINS and each part keeps only its most telling rows.
 */
#pragma once

#include <jansson.h>

#include "host/summary/evidence.h"

#define PAGE_BINS 1000

/*
 * Places are in ms: since 1970 if every recording has dates and they are in order, and otherwise
 * with the recordings end to end.
 */
struct page_axis {
	const struct evidence *evidence;
	bool is_dated;
	double first, last;
	GHashTable *offsets; /* a recording's number to a double: its places less its times */
};

void page_axis_init(struct page_axis *axis, const struct evidence *evidence);
void page_axis_clear(struct page_axis *axis);
double page_place(const struct page_axis *axis, struct moment moment);
/* PAGE_BINS for what is off the axis. */
u32 page_bin(const struct page_axis *axis, struct moment moment);

/* Each adds its fields to @data, which has the findings. */
void page_add_vitals(json_t *data, const struct page_axis *axis);
void page_add_log(json_t *data, const struct page_axis *axis);
/* Returns 0 or a reported error. */
int page_add_flames(json_t *data, const struct page_axis *axis);

/* A JSON string of the first characters of a printable @text. */
static inline json_t *page_short_string(const char *text, long length)
{
	if (g_utf8_strlen(text, -1) <= length)
		return json_string(text);
	return json_sprintf("%.*s...", (int)(g_utf8_offset_to_pointer(text, length) - text), text);
}
