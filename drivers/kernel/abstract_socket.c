// SPDX-License-Identifier: MIT
#include "drivers/kernel/abstract_socket.h"

#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/scan.h"
#include "os/clock.h"

/* More than a user may have sockets. */
#define SPARE_TRIES (1u << 20)

static socklen_t address_of(struct sockaddr_un *address, const char *name)
{
	size_t length = strnlen(name, sizeof(address->sun_path) - 1);

	*address = (struct sockaddr_un){ AF_UNIX };
	memcpy(address->sun_path + 1, name, length);
	return offsetof(struct sockaddr_un, sun_path) + 1 + length;
}

int abstract_bind(int fd, const char *name)
{
	struct sockaddr_un address;
	socklen_t length = address_of(&address, name);

	return bind(fd, (const struct sockaddr *)&address, length) ? -errno : 0;
}

int abstract_bind_spare(int fd, const char *name)
{
	u64 number = clock_read(CLOCK_MONOTONIC);
	int error = -EADDRINUSE;

	for (u32 i = 0; i < SPARE_TRIES && error == -EADDRINUSE; i++) {
		BUF(spare, sizeof(struct sockaddr_un));

		spare.verbatim = true;
		buf_printf(&spare, "%s%c%llx", name, SPARE_SEPARATOR, number + i);
		error = abstract_bind(fd, spare.text);
	}
	return error;
}

int abstract_connect(int fd, const char *name)
{
	struct sockaddr_un address;
	socklen_t length = address_of(&address, name);

	return connect(fd, (const struct sockaddr *)&address, length) ? -errno : 0;
}

int abstract_datagram(int (*bind_name)(int fd, const char *name), const char *name)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), on = 1, error;

	if (fd < 0)
		return -errno;
	error = setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &on, sizeof(on)) ? -errno :
									   bind_name(fd, name);
	if (error)
		close(fd);
	return error ?: fd;
}

int abstract_listen(int type, const char *name, int backlog, bool may_be_spare)
{
	int fd = socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), error;

	if (fd < 0)
		return -errno;
	error = abstract_bind(fd, name);
	if (error == -EADDRINUSE && may_be_spare)
		error = abstract_bind_spare(fd, name);
	if (!error && listen(fd, backlog))
		error = -errno;
	if (error)
		close(fd);
	return error ?: fd;
}

struct walk {
	visit_fn *visit;
	void *context;
	const char *name;
	char separator;
};

/* address users protocol flags type state inode @name. A connection shows its listener's name. */
static int visit_socket(void *context, const char *line)
{
	const struct walk *walk = context;
	const char *name, *rest;
	u64 is_listening, type;

	for (int i = 0; i < 3; i++)
		scan_word(&line);
	if (!scan_number(&line, 16, &is_listening) || !scan_number(&line, 16, &type) ||
	    !(is_listening || type == SOCK_DGRAM) || !scan_word(&line) || !scan_word(&line) ||
	    !scan_literal(&line, " @"))
		return 0;
	rest = name = line;
	return scan_literal(&rest, walk->name) && *rest == walk->separator ?
		       walk->visit(walk->context, name) :
		       0;
}

int abstract_each(visit_fn *visit, void *context, const char *name, char separator)
{
	struct walk walk = { visit, context, name, separator };
	int result = visit(context, name) ?: file_each_line(visit_socket, &walk, "/proc/net/unix");

	return result == -ENOENT ? 0 : result;
}

bool user_is_trusted(uid_t user)
{
	return !user || user == geteuid();
}

pid_t trusted_peer(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return -errno;
	return user_is_trusted(peer.uid) ? peer.pid : -EPERM;
}
