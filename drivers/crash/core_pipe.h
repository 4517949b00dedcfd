/* SPDX-License-Identifier: MIT */
/* Reading a core dump on standard input without taking it, so that the next handler gets it all. */
#pragma once

#include "core/crash/elf_core.h"

/* Waits for the ELF_CORE_PIECE bytes at @offset. Returns false if the dump ends before them. */
bool core_pipe_peek(u8 *piece, u32 offset);
