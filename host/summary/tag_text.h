/* SPDX-License-Identifier: MIT */
/* The lines about tags in the text of a summary. Where there are no tags, they print nothing. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

void print_device_tags(const json_t *summary);
void print_fleet_tags(const json_t *fleet, bool in_full);
/* A line for each key that @summary, of a device or a fleet, has with several values. */
void print_finding_tags(const json_t *summary, const json_t *finding, const char *indent,
			bool in_full);
/* What names the device at @index of a fleet's finding, in brackets after a blank. */
void print_device_names(const json_t *finding, size_t index);
