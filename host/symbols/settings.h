/* SPDX-License-Identifier: MIT */
/* Where symbols come from and how they are shown: what the user's options say. */
#pragma once

#include <glib.h>

#include "core/lib/option.h"

struct symbol_settings {
	/* Folders are absolute and free of symbolic links. */
	char *sysroot;	    /* or NULL */
	GPtrArray *folders; /* of --symbols, or NULL */
	bool no_inline;
	bool no_demangle;
	/* A view sets this if it shows neither inlined frames nor lines, to leave DWARF unread. */
	bool no_source;
	bool no_hint; /* the first file that is not found goes untold too */
};

extern struct symbol_settings symbol_settings;

/* --sysroot --symbols --vmlinux --kallsyms --no-inline --no-demangle */
extern const struct option_entry symbol_options[];
