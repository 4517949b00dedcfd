/* SPDX-License-Identifier: MIT */
/* A crash in words. What these return is printable and interned. */
#pragma once

#include <glib.h>

#include "arch/arch.h"
#include "host/crash/crash_record.h"

/* "SIGSEGV" */
const char *crash_signal_name(const struct crash *crash);
/* Whether the processor raised it, and so its address is that of a fault. */
bool crash_is_fault(const struct crash *crash);
/* "SIGSEGV at 0x10", "SIGSEGV at 0x7ffc1ff8, a stack overflow", "SIGABRT sent by process 1" */
const char *crash_cause(const struct crash *crash);
/* That, with who crashed and what the signal's code means. */
const char *crash_headline(const struct crash *crash);
/* Lines of registers, each begun with a newline and a tab. A scrubbed one is a dash. */
void crash_append_registers(const struct crash *crash, const struct arch_abi *abi, GString *text);
