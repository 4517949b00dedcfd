/* SPDX-License-Identifier: MIT */
/* The table of functions that Go's runtime needs, and that stripping therefore leaves in place. */
#pragma once

#include "host/symbols/binary.h"

/* Adds them to an unfinished symtab, if this is a Go program. The names are the file's bytes. */
void go_functions_add(struct binary *binary, GArray *symbols);
