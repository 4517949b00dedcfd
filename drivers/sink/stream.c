/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/sink/stream.h"
#include "os/clock.h"
#include "os/port.h"

/* Nothing is overwritten and little is damaged, so the model may live long. */
#define RESTART_BYTES (1 * MIB)
#define SEGMENT_BYTES (4 * MIB)

int stream_refuse_terminal(void)
{
	if (!IS_ENABLED(CONFIG_SINK_SERIAL))
		return not_built("writing to a terminal", "SINK_SERIAL");
	return misuse("will not write binary data to a terminal\nredirect it, or add --armor");
}

int stream_put(struct stream_sink *stream, const void *bytes, size_t size)
{
	struct pollfd room = { .fd = stream->fd, .events = POLLOUT };

	pace_wait(&stream->pace);
	pace_spend(&stream->pace, size);
	while (size) {
		ssize_t written;

		if (stream->stopped)
			return -ECANCELED;
		written = write(stream->fd, bytes, size);
		if (written >= 0) {
			bytes = (const u8 *)bytes + written;
			size -= written;
		} else if (errno == EAGAIN) {
			poll(&room, 1, -1);
		} else if (errno != EINTR) {
			return fail(errno, "cannot write to '%s': %m", stream->path);
		}
	}
	return 0;
}

static int stream_write(struct sink *sink, const struct block *block, size_t size)
{
	struct block room;

	return stream_put(container_of(sink, struct stream_sink, sink),
			  block_bytes(block, size, &room), size);
}

static int stream_flush(struct sink *sink)
{
	return 0;
}

/* The descriptor stays open, as a stalled write may still be using it. */
void stream_stop(struct sink *sink, bool discard)
{
	container_of(sink, struct stream_sink, sink)->stopped = true;
}

void stream_start(struct stream_sink *stream, int fd, const char *path)
{
	struct sink_traits *traits = &stream->sink.traits;

	*stream = (struct stream_sink){
		.sink = { .write = stream_write, .flush = stream_flush, .close = stream_stop },
		.fd = fd,
		.path = path,
	};
	/* The low bits of the time differ from run to run, even if each boot starts in 1970. */
	traits->recording = (u32)clock_read(CLOCK_REALTIME) | RECORDING_UNCOUNTED;
	traits->payload_size = BLOCK_PAYLOAD_MAX;
	traits->restart_bytes = RESTART_BYTES;
	traits->segment_bytes = SEGMENT_BYTES;
}

int stream_sink_open(struct stream_sink *stream, const struct sink_settings *settings)
{
	int fd = link_open(settings->path, O_WRONLY);

	if (fd < 0)
		return fd;
	if (isatty(fd))
		return stream_refuse_terminal();
	stream_start(stream, fd, settings->path);
	pace_start(&stream->pace, &stream->sink.traits, settings->max_write_rate);
	return 0;
}
