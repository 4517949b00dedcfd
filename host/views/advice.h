/* SPDX-License-Identifier: MIT */
/* The end of a report: what kept it from naming or unwinding samples, and what would help. */
#pragma once

#include "host/session/profile.h"

/* Prints nothing if all is well. */
void advice_print(const struct profile *profile);
