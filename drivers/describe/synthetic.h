/* SPDX-License-Identifier: MIT */
/*
 * Makes up the kernel's side-band records for what it never reports: that which already exists.
 * Each goes to @recorder and into @tasks; either may be NULL.
 */
#pragma once

#include "core/recorder/recorder.h"

void synthesize_comm(struct recorder *recorder, struct tasks *tasks, u32 pid, u32 tid,
		     const char comm[COMM_SIZE]);
void synthesize_mmap2(struct recorder *recorder, struct tasks *tasks, u16 misc,
		      const struct mmap2_body *body, const char *path);
