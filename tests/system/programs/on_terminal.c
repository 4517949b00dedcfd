/*
 * Runs a command on a terminal of the given size, and copies what it shows.
 *
 * usage: on_terminal ROWS COLUMNS COMMAND...
 */
#include <err.h>
#include <pty.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct winsize size = { 0 };
	char bytes[4096];
	ssize_t length;
	int fd, status;
	pid_t child;

	if (argc < 4)
		errx(2, "usage: on_terminal ROWS COLUMNS COMMAND...");
	size.ws_row = strtoul(argv[1], NULL, 10);
	size.ws_col = strtoul(argv[2], NULL, 10);
	child = forkpty(&fd, NULL, NULL, &size);
	if (!child)
		execvp(argv[3], argv + 3);
	if (child <= 0)
		err(1, "%s", argv[3]);
	while ((length = read(fd, bytes, sizeof(bytes))) > 0)
		if (write(STDOUT_FILENO, bytes, length) != length)
			err(1, "write");
	wait(&status);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
