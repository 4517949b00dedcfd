/* SPDX-License-Identifier: MIT */
/* From --keep and --detail to a logbook. */
#pragma once

#include "core/lib/option.h"
#include "core/recorder/logbook.h"

option_fn keep_set_time, keep_set_detail;

/* Refuses a --keep that the sink or its size cannot hold, before anything is touched. */
int keep_check(void);
/* The logbook that goes with @detail, which is set up. */
struct logbook *keep_logbook(const struct recorder *detail);
