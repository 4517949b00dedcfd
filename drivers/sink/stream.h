/* SPDX-License-Identifier: MIT */
/* The plain stream's parts, on which the serial link builds. Errors are reported. */
#pragma once

#include "core/pipe/sink.h"

int stream_refuse_terminal(void);
/* Makes @fd the stream, and fills in the traits of a link that loses nothing. */
void stream_start(int fd, const char *path, struct sink_traits *traits);
/* Waits for as long as the receiver does. After stream_stop() it fails silently. */
int stream_put(const void *bytes, size_t size);
int stream_write(const struct block *block, size_t size);
int stream_flush(void);
/* Any thread may call it. No later write begins. */
void stream_stop(bool discard);
