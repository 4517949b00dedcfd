/* SPDX-License-Identifier: MIT */
/* Making the report of a crash, from the dump on standard input and from /proc. */
#pragma once

#include "core/crash/crash.h"

/*
 * @tid is the thread that is dumping. If /proc no longer has it, the report has only what the dump
 * says. NULL if that is no core dump. It may be called once in a process. Build ids are read from
 * the mapped files, whose file system may hang.
 */
const struct crash_report *crash_capture(u32 tid, bool with_build_ids);
