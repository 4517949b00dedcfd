/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

#include "core/block/port.h"
#include "core/lib/clock.h"
#include "core/lib/message.h"
#include "drivers/sink/pace.h"
#include "drivers/sink/sinks.h"
#include "drivers/sink/stream.h"

/* Nothing is overwritten and little is damaged, so the model may live long. */
#define RESTART_BYTES (1 * MIB)
#define SEGMENT_BYTES (4 * MIB)

static struct {
	int fd;
	const char *path;
	atomic_bool stopped;
} stream;

int stream_refuse_terminal(void)
{
	if (!IS_ENABLED(CONFIG_SINK_SERIAL))
		return not_built("writing to a terminal", "SINK_SERIAL");
	return misuse("will not write binary data to a terminal\nredirect it, or add --armor");
}

void stream_start(int fd, const char *path, struct sink_traits *traits)
{
	stream.fd = fd;
	stream.path = path;
	stream.stopped = false;
	/* The low bits of the time differ from run to run, even if each boot starts in 1970. */
	traits->recording = (u32)clock_read(CLOCK_REALTIME) | RECORDING_UNCOUNTED;
	traits->payload_size = BLOCK_PAYLOAD_MAX;
	traits->restart_bytes = RESTART_BYTES;
	traits->segment_bytes = SEGMENT_BYTES;
}

int stream_put(const void *bytes, size_t size)
{
	struct pollfd room = { .fd = stream.fd, .events = POLLOUT };

	pace_wait();
	pace_spend(size);
	while (size) {
		ssize_t written;

		if (stream.stopped)
			return -ECANCELED;
		written = write(stream.fd, bytes, size);
		if (written >= 0) {
			bytes = (const u8 *)bytes + written;
			size -= written;
		} else if (errno == EAGAIN) {
			poll(&room, 1, -1);
		} else if (errno != EINTR) {
			return fail(errno, "cannot write to '%s': %m", stream.path);
		}
	}
	return 0;
}

int stream_flush(void)
{
	return 0;
}

/* The descriptor stays open, as a stalled write may still be using it. */
void stream_stop(bool discard)
{
	stream.stopped = true;
}

static int stream_open(const struct sink_settings *settings, struct sink_traits *traits)
{
	int fd = link_open(settings->path, O_WRONLY);

	if (fd < 0)
		return fd;
	if (isatty(fd))
		return stream_refuse_terminal();
	stream_start(fd, settings->path, traits);
	return 0;
}

int stream_write(const struct block *block, size_t size)
{
	return stream_put(block, size);
}

const struct sink stream_sink = {
	.open = stream_open,
	.write = stream_write,
	.flush = stream_flush,
	.close = stream_stop,
};
