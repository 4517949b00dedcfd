/* SPDX-License-Identifier: MIT */
/* The config file's wait-for-mount: a file system that may come after the recorder has started. */
#pragma once

#include "core/lib/types.h"

/* These report their errors. */
int late_mount_set(const char *folder);
int late_mount_check(const char *output);

bool late_mount_is_set(void);
/*
 * Returns 1 once a writable file system is on the folder, and 0 while it is worth waiting. It fails
 * after five minutes, which the history holds at the usual rates, and at once with @must.
 */
int late_mount_poll(bool must);
