/* SPDX-License-Identifier: MIT */
/* What the probes of the kernel and of programs share. */
#pragma once

#include "core/event/event.h"
#include "core/event/spec.h"

/* Adds an event of the PMU that @spec's kind needs, with no place yet. After a reported error,
 * @result is not set. */
int probe_new_event(const struct spec *spec, struct event **result);
/* Asks the kernel whether it would set it. */
int probe_check_place(struct event *event, const struct spec *spec);
