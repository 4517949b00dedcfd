/* SPDX-License-Identifier: MIT */
/* A summary for people. Unless @in_full, it keeps to about one screen. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

void print_device_summary(const json_t *summary, bool in_full);
void print_fleet_summary(const json_t *summary, bool in_full);
