/* SPDX-License-Identifier: MIT */
/* --crashes in the recorder: holds kernel.core_pattern, and takes what 'mote core' reports. */
#pragma once

#include "core/loop/source.h"

extern const struct source crash_source;
