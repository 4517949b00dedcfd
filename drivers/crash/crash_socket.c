// SPDX-License-Identifier: MIT
#include "drivers/crash/crash_socket.h"

#include <poll.h>
#include <unistd.h>

#include "core/block/crc32c.h"
#include "core/lib/message.h"
#include "drivers/kernel/abstract_socket.h"

#define NAME "mote-crashes"
/* For room in a backlog. */
#define WAIT_MS 2000
#define NAP_MS	20

struct delivery {
	const struct crash_report *report;
	u32 reached[CRASH_RECORDERS_MAX]; /* the checksums of their sockets' names */
	unsigned int nr_reached;
	bool has_recorder, met_full_backlog;
};

static int send_to(void *context, const char *path)
{
	struct delivery *delivery = context;
	const struct crash_report *report = delivery->report;
	u32 checksum = crc32c(path, strlen(path));
	int fd, error;
	pid_t peer;

	for (unsigned int i = 0; i < delivery->nr_reached; i++)
		if (delivery->reached[i] == checksum)
			return 0;
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	error = abstract_connect(fd, path);
	peer = error ? -1 : trusted_peer(fd);
	delivery->met_full_backlog |= error == -EAGAIN;
	if (peer >= 0)
		delivery->reached[delivery->nr_reached++] = checksum;
	if (peer >= 0 && (!report || (u32)peer != report->head.pid)) {
		delivery->has_recorder = true;
		if (report && send(fd, report, crash_report_size(report), MSG_NOSIGNAL) < 0)
			fail(errno, "the report of a crash is lost: %m");
	}
	close(fd);
	return delivery->nr_reached == CRASH_RECORDERS_MAX;
}

int crash_socket_listen(void)
{
	if (abstract_each(send_to, &(struct delivery){}, NAME, SPARE_SEPARATOR) > 0)
		return -EADDRINUSE;
	return abstract_listen(SOCK_SEQPACKET, NAME, CRASH_BACKLOG, true);
}

int crash_socket_accept(int listener)
{
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	return fd < 0 ? -errno : fd;
}

int crash_socket_receive(int connection, struct crash_report *report)
{
	pid_t peer = trusted_peer(connection);
	ssize_t size;

	if (peer < 0)
		return peer == -EPERM ? -EBADMSG : peer;
	/* The kernel gives an end of file if the peer sends and closes while it looks at the queue.
	 */
	size = read(connection, report, sizeof(*report)) ?:
							   read(connection, report, sizeof(*report));
	if (size < 0)
		return -errno;
	/* After an upgrade, the handler is of a newer version than the recorder. */
	if ((u64)size != crash_report_size(report) || report->note_size % sizeof(u64) ||
	    (size_t)size < offsetof(struct crash_report, words))
		return -EBADMSG;
	return 0;
}

/* A full backlog may be a stranger's, so it holds up no other recorder and does not count as one.
 */
bool crash_socket_send(const struct crash_report *report)
{
	struct delivery delivery = { report };

	for (int waited = 0; waited < WAIT_MS; waited += NAP_MS) {
		delivery.met_full_backlog = false;
		if (abstract_each(send_to, &delivery, NAME, SPARE_SEPARATOR) ||
		    !delivery.met_full_backlog)
			break;
		poll(NULL, 0, NAP_MS);
	}
	return delivery.has_recorder;
}
