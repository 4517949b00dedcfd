// SPDX-License-Identifier: MIT
/*
 * Lets a file be opened once, as for its exec. Each later open hangs, as on a dead file server,
 * until this program is killed. It returns once that holds, and prints the pid to kill.
 *
 * usage: stuck_open FILE
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/fanotify.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int fd = fanotify_init(FAN_CLASS_CONTENT, O_RDONLY);
	struct fanotify_event_metadata event;
	struct fanotify_response response;
	pid_t child;

	if (fanotify_mark(fd, FAN_MARK_ADD, FAN_OPEN_PERM, AT_FDCWD, argv[argc - 1]))
		err(1, "%s", argv[argc - 1]);
	child = fork();
	if (child)
		return printf("%d\n", child) < 0;
	if (read(fd, &event, sizeof(event)) < 0)
		err(1, "read");
	response = (struct fanotify_response){ event.fd, FAN_ALLOW };
	if (write(fd, &response, sizeof(response)) < 0)
		err(1, "write");
	for (;;)
		pause();
}
