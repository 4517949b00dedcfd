/* SPDX-License-Identifier: MIT */
/*
 * The channel to a running recorder: datagrams on an abstract Unix socket, which needs no file
 * system and outlasts switch_root. The kernel vouches for the sender of each. Errors are silent.
 */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "core/lib/buf.h"

#define CHANNEL_TEXT_MAX  1000
#define CHANNEL_NAME_MAX  64
#define CHANNEL_PATH_SIZE (CHANNEL_NAME_MAX + sizeof("mote/"))
#define DAEMON_NAME	  "default"
/* A recorder in the foreground takes the first or, if that is in use, the second with its pid. */
#define FOREGROUND_NAME	      "foreground"
#define OTHER_FOREGROUND_NAME "foreground-%u"

/* A datagram's first byte. The rest is text. */
enum packet_kind {
	ASK_STOP = 'q',
	ASK_STATUS = 's',
	ASK_SNAPSHOT = 'w',
	ASK_MARK = 'm',
	ANSWER_DONE = '+',
	ANSWER_REFUSED = '-',
};

struct peer {
	struct sockaddr_un address;
	socklen_t length; /* 0 for none */
};

struct packet {
	struct peer from;
	struct ucred sender;
	char kind;
	char text[CHANNEL_TEXT_MAX + 1];
};

/* Returns a non-blocking socket that has @name, or with NULL a name that the kernel picks. */
int channel_open(const char *name);
/* The same under a spare name, for when another user has taken @name. */
int channel_open_spare(const char *name);
/* Returns @path's text, set to the abstract socket of the recorder @name. */
const char *channel_path(struct buf *path, const char *name);
/* Returns a socket that talks to @path alone. -ECONNREFUSED if nobody has that name. */
int channel_connect(const char *path);
/* @to is NULL on a connected socket. */
int channel_send(int fd, const struct peer *to, char kind, const char *text);
bool channel_receive(int fd, struct packet *packet);
