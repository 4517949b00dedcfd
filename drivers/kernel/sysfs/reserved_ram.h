/* SPDX-License-Identifier: MIT */
/* Which physical memory the kernel was told to leave alone. */
#pragma once

#include "core/lib/types.h"

/* Whether all of @first to @last is. Silent; without CAP_SYS_ADMIN nothing is. */
bool ram_is_reserved(u64 first, u64 last);
