/* SPDX-License-Identifier: MIT */
/*
 * Names for the stubs through which a file calls other files' functions. No symbol covers them,
 * and their order differs between linkers. So a stub is known by its instructions, which say
 * through which slot it jumps, and named by that slot's relocation. That takes no section headers.
 */
#pragma once

#include "host/symbols/binary.h"
#include "host/symbols/function_table.h"

/* @functions is the file's symtab. Both must outlast the result. */
struct plt *plt_new(const struct binary *binary, const GArray *functions);
void plt_free(struct plt *plt);

/* Finds the stub that holds @address. Its name is that of the function that it leads to. */
bool plt_stub_at(const struct plt *plt, u64 address, struct symbol *stub);
