/* SPDX-License-Identifier: MIT */
/*
 * A device's recording as perf.data. The kernel's records stay as they are, in time order, but
 * for an id by which perf finds their event. Losses become LOST records, thinning goes into the
 * periods, and the kernel names that the recording carries become KSYMBOL records, unless
 * the user has a file for them.
 */
#pragma once

#include <stdio.h>

#include "host/session/session.h"

/* The filters apply to the samples. @out need not be seekable. Errors are reported. */
int perfdata_translate(struct session *session, FILE *out);
