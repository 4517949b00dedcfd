/* SPDX-License-Identifier: MIT */
/* The summary of one file as a page: its findings, and the whole time as charts to pick from. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "host/summary/evidence.h"

/* Returns 0, or a reported error if this build has no chart library. */
int summary_page_check(void);
/* @summary is that of device_summary(), and is added to. Returns 0 or a reported error. */
int summary_page_write(FILE *out, const struct evidence *evidence, json_t *summary);
