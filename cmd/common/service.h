/* SPDX-License-Identifier: MIT */
/* The recorder's end of the channel: it answers stop, status, snapshot and mark. */
#pragma once

#include "core/loop/source.h"

/* Takes a daemon's name, or reports why not. Without this call it is in the foreground. */
int service_claim(const char *name);
/* Answers those who wait for the end. */
void service_end(bool clean, const char *summary);

extern const struct source service_source;
