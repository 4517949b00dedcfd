/* SPDX-License-Identifier: MIT */
/* What can go wrong during a run without the kernel saying so. */
#pragma once

#include "core/loop/loop.h"

/* Warns, once a run, about a CPU on which a hardware event counts and yields no samples. */
void check_interrupts(void);
/* At the end: delivers the losses that @cpu's buffer has had no later record to report with. */
void report_last_losses(struct loop *loop, int cpu);

/* These need CONFIG_HOTPLUG. Notes which CPUs are online, before the events are opened. */
void hotplug_open(void);
/* Opens the CPU-wide events again on each CPU that has come back, and if @on starts them. */
void hotplug_check(struct loop *loop, bool on);
void hotplug_close(void);
