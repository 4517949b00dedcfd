/* SPDX-License-Identifier: MIT */
/*
 * Finds the recorder of a name among the sockets that bear it. Only an answer tells whose a
 * datagram socket is, so each is asked for its status, and is told nothing else until then.
 */
#pragma once

#include "cmd/common/channel.h"

#define CHANNEL_PATIENCE_MS 10000
#define NO_USER		    UINT32_MAX

struct channel_search {
	const char *name;
	char separator; /* before the rest of other names to try; 0 for the spares */
	u32 user;	/* the only one to trust; NO_USER for root and our own */
	int own_fd;	/* a socket of the caller's that bears the name, or -1 */

	/* What it has found. */
	int fd, watch_fd; /* both connected to the recorder, and the caller's to close */
	u32 owner;
	u32 stranger; /* a user who is not trusted and has answered, or NO_USER */
};

/*
 * Returns 0; -ECONNREFUSED if there is no such recorder; -ETIMEDOUT if a socket has not answered
 * within CHANNEL_PATIENCE_MS; or the error of making one. It is silent. One that takes our requests
 * comes before one that refuses them.
 */
int channel_search(struct channel_search *search);
/* Whether the recorder that was found has closed its socket, whoever has the name by now. */
bool channel_is_gone(const struct channel_search *search);
