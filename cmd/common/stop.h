/* SPDX-License-Identifier: MIT */
/* The source that ends a run: on a signal, or when the command or the last traced task is gone. */
#pragma once

#include "core/loop/source.h"

extern const struct source signals_source;
