/* SPDX-License-Identifier: MIT */
/*
 * A one-way link that may lose bytes: a serial port, or any stream given --baud or --armor. It is
 * a plain stream that restarts its coder often and describes itself again every few seconds.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/block/armor.h"
#include "core/block/port.h"
#include "core/lib/message.h"
#include "drivers/sink/sinks.h"
#include "drivers/sink/stream.h"

#define PAYLOAD_BYTES 1024
#define RESTART_BYTES (4 * KIB)
/* With a second each for the flush and the line, a late receiver has all names within ten. */
#define SEGMENT_TIME (8 * NSEC_PER_SEC)

static struct port port;
static bool armored;

/* Returns the descriptor. Only a terminal that was named gets its settings changed. */
static int open_link(const struct sink_settings *settings)
{
	int fd, error;

	port = (struct port){ .baud = settings->baud,
			      .rtscts = settings->rtscts,
			      .cooked = settings->armor };
	fd = link_open(settings->path, O_WRONLY);
	if (fd < 0)
		return fd;
	if (!isatty(fd))
		return settings->rtscts ? misuse("--rtscts needs a serial port") : fd;
	if (!strcmp(settings->path, "-"))
		return settings->armor ? fd : stream_refuse_terminal();

	port.path = settings->path;
	port.fd = fd;
	error = port_setup(&port);

	return error ? error : fd;
}

static int serial_open(const struct sink_settings *settings, struct sink_traits *traits)
{
	int fd = open_link(settings);

	if (fd < 0)
		return fd;
	armored = settings->armor;
	stream_start(fd, settings->path, traits);
	traits->payload_size = PAYLOAD_BYTES;
	traits->restart_bytes = RESTART_BYTES;
	traits->segment_time = SEGMENT_TIME;
	/* A UART paces itself, but a USB gadget, a pseudo-terminal or an emulator does not. */
	traits->rate = (settings->baud + PORT_BITS_PER_BYTE - 1) / PORT_BITS_PER_BYTE;
	return 0;
}

/* A write for each line, so that other users of a console get in between lines. */
static int write_armored(const u8 *bytes, size_t size)
{
	char line[ARMOR_LINE_MAX];
	int error = 0;

	for (size_t at = 0; at < size && !error; at += ARMOR_LINE_BYTES)
		error = stream_put(line,
				   armor_line(line, bytes + at, min(size - at, ARMOR_LINE_BYTES)));
	return error;
}

static int serial_write(const struct block *block, size_t size)
{
	return armored ? write_armored((const u8 *)block, size) : stream_put(block, size);
}

/* Safe in a signal handler, and if the sink is not open. */
static void serial_close(bool discard)
{
	stream_stop(discard);
	port_restore(&port);
}

const struct sink serial_sink = {
	.open = serial_open,
	.write = serial_write,
	.flush = stream_flush,
	.close = serial_close,
};
