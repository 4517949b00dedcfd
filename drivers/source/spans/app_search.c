// SPDX-License-Identifier: MIT
#include "drivers/source/spans/app_search.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/abstract_socket.h"
#include "drivers/source/spans/app_ring.h"

#define RING_LINK "/memfd:" MOTE_SPANS_MEMFD " (deleted)"

#define BACKLOG	  128
#define RIGHTS_AT CMSG_SPACE(sizeof(struct ucred))

/* Applications connect to it, to learn whose the datagram socket of the same name is. */
static int listener = -1;

/* Returns the datagram socket. */
static int claim(unsigned int recorder)
{
	BUF(name, sizeof(MOTE_SPANS_SOCKET "0"));
	int fd;

	buf_printf(&name, MOTE_SPANS_SOCKET "%u", recorder);
	fd = abstract_datagram(abstract_bind, name.text);
	if (fd < 0)
		return fd;
	listener = abstract_listen(SOCK_STREAM, name.text, BACKLOG, false);
	if (listener < 0)
		close(fd);
	return listener < 0 ? listener : fd;
}

int app_socket_open(unsigned int *recorder)
{
	for (*recorder = 0; *recorder < MOTE_SPANS_RECORDERS; ++*recorder) {
		int fd = claim(*recorder);

		if (fd >= 0)
			return fd;
		if (fd != -EADDRINUSE)
			return fail(-fd,
				    "cannot make the socket for spans: %m\nit needs CONFIG_UNIX");
	}
	return fail(EADDRINUSE,
		    "all %d sockets for spans are taken\n"
		    "stop a recorder, or whatever else has '" MOTE_SPANS_SOCKET
		    "N' in /proc/net/unix",
		    MOTE_SPANS_RECORDERS);
}

/* A datagram follows each connection, and each try that found the backlog full. */
static void empty_backlog(void)
{
	for (int i = 0, fd; i <= BACKLOG && (fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;
	     i++)
		close(fd);
}

bool app_socket_receive(int socket_fd, app_found_fn *found)
{
	/* The kernel puts the credentials first, and closes what descriptors find no room. */
	char control[RIGHTS_AT + CMSG_LEN(sizeof(int))] __attribute__((aligned(sizeof(long)))) = {};
	struct msghdr message = { .msg_control = control, .msg_controllen = sizeof(control) };
	struct cmsghdr *credentials = (void *)control, *rights = (void *)(control + RIGHTS_AT);
	struct ucred sender;
	int fd;

	if (recvmsg(socket_fd, &message, MSG_CMSG_CLOEXEC) < 0)
		return false;
	empty_backlog();
	if (credentials->cmsg_type != SCM_CREDENTIALS || rights->cmsg_type != SCM_RIGHTS)
		return true;
	memcpy(&sender, CMSG_DATA(credentials), sizeof(sender));
	memcpy(&fd, CMSG_DATA(rights), sizeof(fd));
	/* A process outside of this pid namespace has no pid here. */
	if (sender.pid && (!geteuid() || sender.uid == geteuid()))
		found(sender.pid, fd, true);
	close(fd);
	return true;
}

struct search {
	app_found_fn *found;
	u64 pid;
};

static int try_descriptor(void *context, const char *number)
{
	const struct search *search = context;
	char link[sizeof(RING_LINK)];
	BUF(path, 64);
	int fd;

	buf_printf(&path, "/proc/%llu/fd/%s", search->pid, number);
	if (readlink(path.text, link, sizeof(link)) != sizeof(link) - 1 ||
	    memcmp(link, RING_LINK, sizeof(link) - 1) != 0)
		return 0;
	fd = file_open(O_RDWR | O_NONBLOCK | O_NOCTTY, "%s", path.text);
	if (fd >= 0) {
		search->found(search->pid, fd, false);
		close(fd);
	}
	return 0;
}

static int try_process(void *context, const char *name)
{
	struct search *search = context;

	if (parse_number(name, &search->pid))
		file_each_entry(try_descriptor, search, "/proc/%s/fd", name);
	return 0;
}

void app_search(app_found_fn *found)
{
	file_each_entry(try_process, &(struct search){ found }, "/proc");
}
