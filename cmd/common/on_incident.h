/* SPDX-License-Identifier: MIT */
/* --on-incident, in the recorder: follows each incident to storage, and then tells the runner. */
#pragma once

#include "core/loop/source.h"

/* Reports its error. */
int on_incident_check(void);
/* Starts the runner, if there is a command. It comes before any thread or other child. */
int on_incident_start(void);
/* With @is_stored, the recording was closed whole, so what still waited for storage is there. */
void on_incident_end(bool is_stored);

extern const struct source on_incident_source;
