/* SPDX-License-Identifier: MIT */
/* The sink drivers, and which of them a path stands for. */
#pragma once

#include "drivers/sink/ring/ring_sink.h"
#include "drivers/sink/serial.h"

/* Room for any sink. It need not be zeroed, and a sink touches only the pages that it uses. */
union sink_storage {
	struct stream_sink stream;
	struct serial_sink serial;
	struct ring_sink ring;
};

/* Whether @path names RAM that survives a reset. These are known by their names alone. */
bool sink_is_ram(const char *path);
/* Whether sink_open() would use storage->serial. */
bool sink_is_serial(const struct sink_settings *settings);
/* Whether it would pass the blocks on as they are: no ring, and not pstore. */
bool sink_is_stream(const struct sink_settings *settings);
/*
 * Picks the driver by what the path is, and opens it in @storage, on any thread. The settings'
 * strings must outlive the sink. Returns 0 and sets @sink, or a reported error.
 */
int sink_open(union sink_storage *storage, const struct sink_settings *settings,
	      struct sink **sink);

/* sink_open()'s driver for pstore. It is a stream, which saves through a ring first. */
int pmsg_open(union sink_storage *storage, const struct sink_settings *settings);
