/* SPDX-License-Identifier: MIT */
/* The names of the threads that write marks, which need not be among those that are traced. */
#pragma once

#include "core/recorder/describer.h"

extern const struct describer mark_writer_describer;

/* What the thread calls itself, in case it is gone before it is looked up. It needs no NUL. */
void mark_writer_suggest(u32 pid, u32 tid, const char comm[COMM_SIZE]);
