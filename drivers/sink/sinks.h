/* SPDX-License-Identifier: MIT */
/* The sink drivers, and which of them a path stands for. */
#pragma once

#include "core/pipe/sink.h"

extern const struct sink ring_sink, stream_sink, serial_sink, pmsg_sink;

/* Whether @path names RAM that survives a reset. These are known by their names alone. */
bool sink_is_ram(const char *path);
/* Picks the driver by what the path is, and opens it. Returns 0 or a reported error. */
int sink_open(const struct sink_settings *settings, struct sink_traits *traits,
	      const struct sink **sink);
