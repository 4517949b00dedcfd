/* SPDX-License-Identifier: MIT */
/* Series for programs to read, on standard output. docs/vitals.md describes both forms. */
#pragma once

#include "host/vitals/series.h"

/* @selectors holds struct vitals_selector. Without any, every series is printed. */
void print_vitals_csv(const struct vitals_series *all, const GArray *selectors);
void print_vitals_json(const struct vitals_series *all, const GArray *selectors);
