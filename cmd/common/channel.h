/* SPDX-License-Identifier: MIT */
/*
 * The channel to a running recorder: datagrams on an abstract Unix socket, which needs no file
 * system and outlasts switch_root. The kernel vouches for the sender of each. Errors are silent.
 */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "core/lib/types.h"

#define CHANNEL_TEXT_MAX 1000
#define CHANNEL_NAME_MAX 64
#define DAEMON_NAME	 "default"
/* A recorder in the foreground takes this name, if it is free. */
#define FOREGROUND_NAME "foreground"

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
/* Makes @fd talk to @name alone. -ECONNREFUSED if nobody has that name. */
int channel_connect(int fd, const char *name);
/* @to is NULL on a connected socket. */
int channel_send(int fd, const struct peer *to, char kind, const char *text);
bool channel_receive(int fd, struct packet *packet);
