/* SPDX-License-Identifier: MIT */
/* The instructions of the stubs that GNU ld and lld put in a PLT, for each architecture. */
#pragma once

#include "host/symbols/binary.h"

#define PLT_STUB_SIZE_MAX 24

struct plt_stub {
	u32 size;   /* 0 if it is no stub */
	u32 symbol; /* the index of its dynamic symbol, if it has no slot */
	u64 slot;   /* the address of the word in the GOT through which it jumps */
};

/* The stub that starts at @address. @got is the file's DT_PLTGOT. */
struct plt_stub plt_stub_decode(const struct binary *binary, u64 got, u64 address);

/* Whether a relocation of this type has a function of the file choose what goes in its slot. */
bool plt_is_indirect(const struct binary *binary, u32 type);
