/* SPDX-License-Identifier: MIT */
/* What the two halves of the BPF source need of each other. Errors are reported. */
#pragma once

#include "core/event/event.h"

#define BPF_MAPS_MAX	16
#define BPF_OBJECTS_MAX 8

/* Adds a bpf-output event of this name to the plan. NULL if it is full. */
struct event *bpf_output_new(const char *name);
/*
 * Has the bpf-output event named @event_name fill the PERF_EVENT_ARRAY behind @map_fd, on each CPU
 * that it is opened on from now on. The descriptor must stay open: closing it empties the map.
 */
int bpf_output_connect(const char *event_name, int map_fd);

/* Loads the objects, connects their maps and attaches their programs. */
int bpf_objects_open(void);
void bpf_objects_close(void);
