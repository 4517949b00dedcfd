/* SPDX-License-Identifier: MIT */
/* CRC-32C (Castagnoli), as in iSCSI and ext4. Any thread may use it. */
#pragma once

#include "core/lib/types.h"

/* Uses the processor's instruction where there is one. */
u32 crc32c(const void *bytes, size_t size);

/* Advances the bare state, with no inversion before or after, as arch_crc32c() does. */
u32 crc32c_portable(u32 state, const void *bytes, size_t size);
