/* SPDX-License-Identifier: MIT */
/* Makes up the kernel's side-band records for what it never reports: that which already exists. */
#pragma once

#include "core/record/record.h"

/* With @observe, the task table is told as well. */
void emit_comm(u32 pid, u32 tid, const char comm[COMM_SIZE], bool observe);
void emit_mmap2(u16 misc, const struct mmap2_body *body, const char *path, bool observe);
