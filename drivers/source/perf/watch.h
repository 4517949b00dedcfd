/* SPDX-License-Identifier: MIT */
/* What can go wrong during a run without the kernel saying so. */
#pragma once

#include "core/lib/types.h"

/* Warns, once a run, about a CPU on which a hardware event counts and yields no samples. */
void watch_interrupts(void);
/* At the end: emits the losses that @cpu's ring has had no later record to report with. */
void watch_losses(int cpu);

/* These need CONFIG_HOTPLUG. Notes which CPUs are online, before the events are opened. */
void hotplug_open(void);
/* Opens the CPU-wide events again on each CPU that has come back, and if @on starts them. */
void hotplug_check(bool on);
void hotplug_close(void);
