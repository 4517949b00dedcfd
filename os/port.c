/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "os/port.h"

#define DRAIN_POLL_MS	  10
#define DRAIN_PATIENCE_MS 1000

#define SPEED(baud)                   \
	{                             \
		(baud) / 100, B##baud \
	}

static const struct {
	u16 hectobaud;
	speed_t code;
} speeds[] = {
	SPEED(1200),	SPEED(2400),	SPEED(4800),	SPEED(9600),	SPEED(19200),
	SPEED(38400),	SPEED(57600),	SPEED(115200),	SPEED(230400),	SPEED(460800),
	SPEED(500000),	SPEED(576000),	SPEED(921600),	SPEED(1000000), SPEED(1152000),
	SPEED(1500000), SPEED(2000000), SPEED(2500000), SPEED(3000000), SPEED(3500000),
	SPEED(4000000),
};

int link_open(const char *path, int access)
{
	struct stat status;
	int fd;

	if (!strcmp(path, "-"))
		return access == O_RDONLY ? STDIN_FILENO : STDOUT_FILENO;
	/* A FIFO should wait for its other end, but a port must not wait for a carrier. */
	if (!stat(path, &status) && S_ISCHR(status.st_mode))
		access |= O_NONBLOCK;
	fd = open(path, access | O_NOCTTY | O_CLOEXEC);
	return fd < 0 ? fail(errno, "cannot open '%s': %m", path) : fd;
}

static speed_t speed_code(u32 baud)
{
	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++)
		if (speeds[i].hectobaud * 100u == baud)
			return speeds[i].code;
	return B0;
}

int port_setup(struct port *port)
{
	struct termios wanted, taken;

	if (port->baud && speed_code(port->baud) == B0)
		return misuse("%u is not a standard baud rate\n"
			      "use one from 1200 to 4000000, such as 115200 or 921600",
			      port->baud);
	/* A kernel may have no locks at all. */
	if (flock(port->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail(errno, "another program is using '%s'", port->path);
	if (tcgetattr(port->fd, &port->saved))
		return fail(errno, "'%s' is not a serial port: %m", port->path);

	port->is_saved = true;
	wanted = port->saved;
	if (!port->cooked) {
		cfmakeraw(&wanted);
		wanted.c_iflag &= ~IXOFF;
		wanted.c_cflag &= ~(CRTSCTS | CSTOPB);
	}
	wanted.c_cflag |= CLOCAL | CREAD | (port->rtscts ? CRTSCTS : 0);
	if (port->baud)
		cfsetspeed(&wanted, speed_code(port->baud));

	/* tcsetattr() succeeds if the driver took any part of it. */
	taken = port->saved;
	if (!tcsetattr(port->fd, TCSANOW, &wanted) && !tcgetattr(port->fd, &taken) &&
	    cfgetospeed(&taken) == cfgetospeed(&wanted) &&
	    !((taken.c_cflag ^ wanted.c_cflag) & CRTSCTS))
		return 0;
	tcsetattr(port->fd, TCSANOW, &port->saved);
	if (cfgetospeed(&taken) != cfgetospeed(&wanted))
		return fail(EINVAL, "'%s' refuses that speed\ntry a lower --baud", port->path);
	return fail(EINVAL, "'%s' refuses the flow control asked for", port->path);
}

static bool drain(int fd)
{
	int queued, fewest = INT_MAX;

	for (int idle = 0; idle < DRAIN_PATIENCE_MS; idle += DRAIN_POLL_MS) {
		if (ioctl(fd, TIOCOUTQ, &queued) || !queued)
			return true;
		if (queued < fewest) {
			fewest = queued;
			idle = 0;
		}
		poll(NULL, 0, DRAIN_POLL_MS);
	}
	return false;
}

void port_restore(const struct port *port)
{
	if (!port->is_saved)
		return;
	/* With the queue empty, TCSADRAIN waits for the UART's FIFO alone, under a timeout. */
	if (drain(port->fd) && !tcsetattr(port->fd, TCSADRAIN, &port->saved))
		return;
	tcflush(port->fd, TCOFLUSH);
	tcsetattr(port->fd, TCSANOW, &port->saved);
}
