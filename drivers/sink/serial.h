/* SPDX-License-Identifier: MIT */
/*
 * A one-way link that may lose bytes: a serial port, or any stream given --baud or --armor. It is
 * a plain stream that restarts its coder often and describes itself again every few seconds.
 */
#pragma once

#include "drivers/sink/stream.h"
#include "os/port.h"

struct serial_sink {
	struct stream_sink stream;
	struct port port;
};

/* Errors are reported. The sink's close() is safe in a signal handler. */
int serial_open(struct serial_sink *serial, const struct sink_settings *settings);
