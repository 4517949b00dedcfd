/* SPDX-License-Identifier: MIT */
/* The plain stream, and the parts of it on which other sinks build. Errors are reported. */
#pragma once

#include "core/recorder/sink.h"
#include "drivers/sink/pace.h"

struct stream_sink {
	struct sink sink;
	struct pace pace;
	int fd;
	const char *path;
	_Atomic bool stopped;
};

int stream_sink_open(struct stream_sink *stream, const struct sink_settings *settings);

int stream_refuse_terminal(void);
/* Makes @fd the stream, with the traits of a link that loses nothing. It is not paced yet. */
void stream_start(struct stream_sink *stream, int fd, const char *path);
/* Waits for as long as the receiver does. After stream_stop() it fails silently. */
int stream_put(struct stream_sink *stream, const void *bytes, size_t size);
/* Any thread or a signal handler may call it. No later write begins. */
void stream_stop(struct sink *sink, bool discard);
