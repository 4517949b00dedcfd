// SPDX-License-Identifier: MIT
/*
 * Has abstract socket names before mote does, each with a socket of every type. It prints "ready",
 * and then a line for all that it is sent. With "answer" it says yes to each datagram.
 *
 * usage: stranger answer|silent NAME...
 */
#include <err.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKETS_MAX 128

static int take(const char *name, int type)
{
	struct sockaddr_un address = { AF_UNIX };
	int fd = socket(AF_UNIX, type, 0);

	strncpy(address.sun_path + 1, name, sizeof(address.sun_path) - 2);
	if (bind(fd, (struct sockaddr *)&address,
		 offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name)))
		err(1, "%s", name);
	listen(fd, 16);
	return fd;
}

static void serve(int listener, int answers)
{
	char text[64];
	struct sockaddr_un from;
	struct iovec part = { text, sizeof(text) };
	struct msghdr message = {
		.msg_name = &from, .msg_namelen = sizeof(from), .msg_iov = &part, .msg_iovlen = 1
	};
	int connection = accept(listener, NULL, NULL);
	ssize_t size = recvmsg(connection < 0 ? listener : connection, &message, 0);

	if (message.msg_flags & MSG_CTRUNC)
		puts("a descriptor");
	if (size > 0)
		printf("%s %.*s\n", connection < 0 ? "datagram" : "connection", (int)size, text);
	if (connection >= 0)
		close(connection);
	else if (answers)
		sendto(listener, "+forged", 7, MSG_DONTWAIT, (struct sockaddr *)&from,
		       message.msg_namelen);
}

int main(int argc, char **argv)
{
	static const int types[] = { SOCK_DGRAM, SOCK_STREAM, SOCK_SEQPACKET };
	struct pollfd sockets[SOCKETS_MAX];
	int count = 0;

	if (argc < 3 || 3 * argc > SOCKETS_MAX)
		errx(2, "usage: stranger answer|silent NAME...");
	setlinebuf(stdout);
	for (int i = 2; i < argc; i++)
		for (int type = 0; type < 3; type++)
			sockets[count++] = (struct pollfd){ take(argv[i], types[type]), POLLIN };
	puts("ready");
	while (poll(sockets, count, -1) > 0)
		for (int i = 0; i < count; i++)
			if (sockets[i].revents)
				serve(sockets[i].fd, !strcmp(argv[1], "answer"));
	err(1, "poll");
}
