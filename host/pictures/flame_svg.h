/* SPDX-License-Identifier: MIT */
/* A flame graph as an SVG file: a still picture, and the page that takes its place in a browser. */
#pragma once

#include "host/pictures/flames.h"
#include "host/pictures/web_page.h"

/* The frames of the still picture take at most @room bytes: the narrowest are left out. */
void flame_svg_write(FILE *out, const struct page *page, const json_t *data,
		     const struct flames *flames, size_t room);
