/* SPDX-License-Identifier: MIT */
/*
 * A picture as one file that needs nothing else: its markup, styles and scripts from web/, and its
 * data as JSON. Names from a device occur only in that JSON or go through page_put_text(), and
 * the scripts set them as text, so they are never taken for markup.
 */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "core/lib/types.h"

/* Declares @name as a string that holds the file at @path. */
#define EMBEDDED_FILE(name, path) \
	extern const char name[]; \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection")
/* The same for a file of web/, which the Kbuild must list. */
#define WEB_FILE(name, file) EMBEDDED_FILE(name, "host/pictures/web/" file)

/* The texts must be valid in XML as well as in HTML. */
struct page {
	const char *body, *style;
	const char *const *scripts; /* ends with NULL */
};

/* @data has at least the fields of page_data_new(). */
void page_write_html(FILE *out, const struct page *page, const json_t *data);

/*
 * Between these two the caller draws a still picture, in a space of @width by @height. It is what
 * shows where scripts do not run; elsewhere the page takes its place.
 */
void page_begin_svg(FILE *out, const struct page *page, const json_t *data, int width, int height);
void page_end_svg(FILE *out, const struct page *page, const json_t *data);

/* Writes at most @length characters of UTF-8, escaped. */
void page_put_text(FILE *out, const char *text, size_t length);
/* No less than the bytes that @text takes in a page, as markup or in its JSON. */
size_t page_text_size(const char *text);
/* A JSON string of any bytes, made printable. */
json_t *page_string(const char *text);

/* The data that every page has: its title, and the filters and notes of provenance.h so far. */
json_t *page_data_new(const char *title);
