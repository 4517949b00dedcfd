// SPDX-License-Identifier: MIT
#include "cmd/common/channel.h"

#include <string.h>
#include <unistd.h>

#include "drivers/kernel/abstract_socket.h"

const char *channel_path(struct buf *path, const char *name)
{
	buf_printf(path, "mote/%s", name);
	return path->text;
}

/* An address with no path makes the kernel pick one. */
static int bind_any(int fd, const char *unused)
{
	const struct sockaddr_un address = { AF_UNIX };

	return bind(fd, (const struct sockaddr *)&address, sizeof(sa_family_t)) ? -errno : 0;
}

int channel_open(const char *name)
{
	BUF(path, CHANNEL_PATH_SIZE);

	return name ? abstract_datagram(abstract_bind, channel_path(&path, name)) :
		      abstract_datagram(bind_any, NULL);
}

int channel_open_spare(const char *name)
{
	BUF(path, CHANNEL_PATH_SIZE);

	return abstract_datagram(abstract_bind_spare, channel_path(&path, name));
}

int channel_connect(const char *path)
{
	int fd = channel_open(NULL), error = fd < 0 ? 0 : abstract_connect(fd, path);

	if (error)
		close(fd);
	return error ?: fd;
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
