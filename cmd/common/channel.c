// SPDX-License-Identifier: MIT
#include "cmd/common/channel.h"

#include <string.h>
#include <unistd.h>

#include "core/lib/buf.h"

static struct peer peer_named(const char *name)
{
	struct peer peer = { .address.sun_family = AF_UNIX, .length = sizeof(sa_family_t) };
	/* A path that starts with a NUL is abstract. */
	struct buf path = buf_init(peer.address.sun_path + 1, CHANNEL_NAME_MAX + sizeof("mote/"));

	if (name) {
		buf_printf(&path, "mote/%s", name);
		peer.length += 1 + path.length;
	}
	return peer;
}

int channel_open(const char *name)
{
	struct peer self = peer_named(name);
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), on = 1, error;

	if (fd < 0)
		return -errno;
	if (!setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &on, sizeof(on)) &&
	    !bind(fd, (const struct sockaddr *)&self.address, self.length))
		return fd;
	error = -errno;
	close(fd);
	return error;
}

int channel_connect(int fd, const char *name)
{
	struct peer peer = peer_named(name);

	return connect(fd, (const struct sockaddr *)&peer.address, peer.length) ? -errno : 0;
}

int channel_send(int fd, const struct peer *to, char kind, const char *text)
{
	BUF(bytes, 1 + CHANNEL_TEXT_MAX + 1);

	buf_putc(&bytes, kind);
	buf_puts(&bytes, text);
	if (sendto(fd, bytes.text, bytes.length, 0,
		   to ? (const struct sockaddr *)&to->address : NULL, to ? to->length : 0) < 0)
		return -errno;
	return 0;
}

bool channel_receive(int fd, struct packet *packet)
{
	/* No room for more than the credentials, so no descriptor can be passed in. */
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(struct ucred))];
	} control = { 0 };
	struct iovec parts[] = { { &packet->kind, 1 }, { packet->text, CHANNEL_TEXT_MAX } };
	struct msghdr message = {
		.msg_name = &packet->from.address,
		.msg_namelen = sizeof(packet->from.address),
		.msg_iov = parts,
		.msg_iovlen = ARRAY_SIZE(parts),
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	ssize_t size = recvmsg(fd, &message, 0);

	if (size < 1 || control.header.cmsg_type != SCM_CREDENTIALS)
		return false;
	packet->text[size - 1] = '\0';
	packet->from.length = message.msg_namelen;
	memcpy(&packet->sender, CMSG_DATA(&control.header), sizeof(packet->sender));
	return true;
}
