/* SPDX-License-Identifier: MIT */
/* The name of a function in DWARF, with the classes and namespaces that it is in. */
#pragma once

#include <elfutils/libdw.h>

/* Scopes that are nested deeper are left out. */
#define SCOPE_DEPTH_MAX 64

/* Printable and interned, as its symbol would be shown if it had one; or NULL. */
const char *scoped_name(Dwarf_Die *function);
