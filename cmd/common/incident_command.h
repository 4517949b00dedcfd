/* SPDX-License-Identifier: MIT */
/* The command of --on-incident, started as an ordinary process of the system. */
#pragma once

#include <sys/types.h>

#include "cmd/common/incident_runner.h"

/* As from a shell. */
#define COMMAND_NOT_FOUND 127

/* Returns its pid, which is its process group too, or a reported error. */
pid_t incident_command_start(const char *ring, const struct incident_batch *batch);
