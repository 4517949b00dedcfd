/* SPDX-License-Identifier: MIT */
/* Opening a link that carries blocks, and setting up its serial port: the same at both ends. */
#pragma once

#include <termios.h>

#include "core/lib/types.h"

/* 8N1: a start bit, eight data bits and a stop bit. */
#define PORT_BITS_PER_BYTE 10

struct port {
	const char *path;
	u32 baud; /* 0 keeps the port's speed */
	bool rtscts;
	bool cooked; /* the port is a console too, and keeps its line discipline */
	int fd;
	struct termios saved;
	volatile bool is_saved;
};

/*
 * Opens a port, a FIFO or "-" for O_RDONLY or O_WRONLY. Returns a descriptor or a reported error.
 */
int link_open(const char *path, int access);

/* Locks and sets up the open port. Returns 0, or a reported error with nothing changed. */
int port_setup(struct port *port);
/*
 * Puts the settings back, after what is queued has left. Output that makes no progress for a
 * second is dropped, so this never hangs. The descriptor stays open. Does nothing
 * before port_setup(), and is safe in a signal handler.
 */
void port_restore(const struct port *port);
