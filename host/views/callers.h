/* SPDX-License-Identifier: MIT */
/* The tree of callers under a row of a report. */
#pragma once

#include "host/views/rows.h"

/* Prints the branches that have at least @least of the periods, as shares of @whole. */
void callers_print(const struct row *row, const struct sort_order *order, u64 whole, u64 least);
