/* SPDX-License-Identifier: MIT */
/* Names and mappings of tasks, read from /proc into the task table and, if given, a recorder. */
#pragma once

#include "core/recorder/recorder.h"

/* Reads all of the plan's target that exists. The loop's lanes are emptied as it goes. */
void scan_target(struct loop *loop, struct recorder *recorder);
/* Reads a process's mappings through its thread @tid. False if there are none to read. */
bool scan_mappings(struct tasks *tasks, struct recorder *recorder, u32 pid, u32 tid);
/* Scans those processes of the table again whose name has changed, as it does with an exec. */
void scan_renamed(struct loop *loop, struct recorder *recorder);
