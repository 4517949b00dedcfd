/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/block/armor.h"
#include "core/lib/message.h"
#include "drivers/sink/serial.h"

#define PAYLOAD_BYTES 1024
#define RESTART_BYTES (4 * KIB)
/* With a second each for the flush and the line, a late receiver has all names within ten. */
#define SEGMENT_TIME (8 * NSEC_PER_SEC)

/* Returns the descriptor. Only a terminal that was named gets its settings changed. */
static int open_link(struct port *port, const struct sink_settings *settings)
{
	int fd, error;

	*port = (struct port){ .baud = settings->baud,
			       .rtscts = settings->rtscts,
			       .cooked = settings->armor };
	fd = link_open(settings->path, O_WRONLY);
	if (fd < 0)
		return fd;
	if (!isatty(fd))
		return settings->rtscts ? misuse("--rtscts needs a serial port") : fd;
	if (!strcmp(settings->path, "-"))
		return settings->armor ? fd : stream_refuse_terminal();

	port->path = settings->path;
	port->fd = fd;
	error = port_setup(port);

	return error ? error : fd;
}

/* A write for each line, so that other users of a console get in between lines. */
static int write_armored(struct sink *sink, const struct block *block, size_t size)
{
	struct stream_sink *stream = container_of(sink, struct stream_sink, sink);
	struct block room;
	const u8 *bytes = block_bytes(block, size, &room);
	char line[ARMOR_LINE_MAX];
	int error = 0;

	for (size_t at = 0; at < size && !error; at += ARMOR_LINE_BYTES)
		error = stream_put(stream, line,
				   armor_line(line, bytes + at, min(size - at, ARMOR_LINE_BYTES)));
	return error;
}

static void serial_close(struct sink *sink, bool discard)
{
	stream_stop(sink, discard);
	port_restore(&container_of(sink, struct serial_sink, stream.sink)->port);
}

int serial_open(struct serial_sink *serial, const struct sink_settings *settings)
{
	struct sink *sink = &serial->stream.sink;
	int fd = open_link(&serial->port, settings);

	if (fd < 0)
		return fd;
	stream_start(&serial->stream, fd, settings->path);
	if (settings->armor)
		sink->write = write_armored;
	sink->close = sink->abandon = serial_close;
	sink->traits.payload_size = PAYLOAD_BYTES;
	sink->traits.restart_bytes = RESTART_BYTES;
	sink->traits.segment_time = SEGMENT_TIME;
	/* A UART paces itself, but a USB gadget, a pseudo-terminal or an emulator does not. */
	sink->traits.rate = (settings->baud + PORT_BITS_PER_BYTE - 1) / PORT_BITS_PER_BYTE;
	pace_start(&serial->stream.pace, &sink->traits, settings->max_write_rate);
	return 0;
}
