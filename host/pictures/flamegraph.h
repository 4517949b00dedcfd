/* SPDX-License-Identifier: MIT */
/* The flame graph of a profile, or of the difference between two, as one HTML or SVG file. */
#pragma once

#include <stdio.h>

#include "host/session/profile.h"

struct flamegraph {
	const char *title;
	const struct profile_event *event; /* summed with at least PROFILE_COMM */
	/* Optional. Frames are then coloured by how their share has changed since this profile. */
	const struct profile_event *before;
	bool inverted;	    /* it opens with the leaves as roots */
	bool ignores_files; /* functions of one name are one */
};

/* Writes SVG if @path, which only names @out, ends in .svg, and HTML otherwise. */
void flamegraph_write(const struct flamegraph *graph, const char *path, FILE *out);
