// SPDX-License-Identifier: MIT
#include "drivers/crash/core_pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define NAP_MS 1

/* poll() can wait for the first byte of a pipe, but not for more. */
static void await(int size)
{
	struct pollfd end = { STDIN_FILENO, 0, 0 };
	int held;

	while (!ioctl(STDIN_FILENO, FIONREAD, &held) && held < size && !poll(&end, 1, NAP_MS))
		continue;
}

bool core_pipe_peek(u8 *piece, u32 offset)
{
	/* A pipe's pages need not be full. It grows no more than it must: see core_pattern.h. */
	int end = (int)(offset + ELF_CORE_PIECE), room = fcntl(STDIN_FILENO, F_GETPIPE_SZ), copy[2];
	ssize_t got = 0;

	if (room < 2 * end)
		room = fcntl(STDIN_FILENO, F_SETPIPE_SZ, 2 * end);
	if (room < 0 || pipe(copy))
		return false;
	fcntl(copy[1], F_SETPIPE_SZ, room);
	await(end);
	if (tee(STDIN_FILENO, copy[1], end, 0) == end) {
		while (offset && (got = read(copy[0], piece, min(offset, ELF_CORE_PIECE))) > 0)
			offset -= got;
		got = read(copy[0], piece, ELF_CORE_PIECE);
	}
	close(copy[0]);
	close(copy[1]);
	return got == ELF_CORE_PIECE;
}
