/*
 * Runs in a guest and executes the shell commands that guest.py sends over a virtio port.
 *
 *   at start   "RDY\n"
 *   request    struct request, the command, its standard input
 *   reply      struct reply, its standard output, its standard error
 *
 * Numbers are little-endian. The three streams are files in memory, not pipes, so a job left in
 * the background holds nothing up. While a command runs the agent sleeps, and so stays out of
 * whatever is being traced.
 */
#include <endian.h>
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIMED_OUT     (-1)
#define PORT_RETRY_US 20000

struct request {
	uint32_t timeout_s, command_len, input_len;
};

struct reply {
	int32_t status;
	uint32_t output_len, error_len;
};

static void read_all(int fd, void *buf, size_t len)
{
	for (ssize_t n; len; buf += n, len -= n) {
		n = read(fd, buf, len);
		if (n <= 0)
			err(1, "read");
	}
}

static void write_all(int fd, const void *buf, size_t len)
{
	for (ssize_t n; len; buf += n, len -= n) {
		n = write(fd, buf, len);
		if (n <= 0)
			err(1, "write");
	}
}

/* Copies @len bytes from @port to the start of @file, or the other way. */
static void transfer(int port, int file, size_t len, int receive)
{
	void *map;

	if (!len)
		return;
	if (receive && ftruncate(file, len))
		err(1, "ftruncate");
	map = mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (map == MAP_FAILED)
		err(1, "mmap");
	if (receive)
		read_all(port, map, len);
	else
		write_all(port, map, len);
	munmap(map, len);
}

static uint32_t file_size(int fd)
{
	struct stat st;

	return fstat(fd, &st) ? 0 : st.st_size;
}

/* The port appears some time after its driver is loaded. */
static int open_port(void)
{
	for (;; usleep(PORT_RETRY_US)) {
		glob_t found;
		int fd;

		if (glob("/dev/vport*", 0, NULL, &found))
			continue;
		fd = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);
		globfree(&found);
		if (fd >= 0)
			return fd;
	}
}

static int execute(const char *command, const int streams[3], unsigned int timeout_s)
{
	struct timespec timeout = { .tv_sec = timeout_s };
	sigset_t child;
	int status;
	pid_t pid;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_SETMASK, &child, NULL);

	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		sigprocmask(SIG_UNBLOCK, &child, NULL);
		setsid();
		for (int fd = 0; fd < 3; fd++)
			dup2(streams[fd], fd);
		execl("/bin/sh", "sh", "-c", command, NULL);
		err(1, "/bin/sh");
	}

	while (!waitpid(pid, &status, WNOHANG)) {
		if (sigtimedwait(&child, NULL, &timeout) < 0) {
			kill(-pid, SIGKILL);
			waitpid(pid, NULL, 0);
			return TIMED_OUT;
		}
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void serve(int port)
{
	struct request request;
	struct reply reply;
	int streams[3];
	char *command;

	read_all(port, &request, sizeof(request));
	request = (struct request){ le32toh(request.timeout_s), le32toh(request.command_len),
				    le32toh(request.input_len) };
	command = calloc(request.command_len + 1, 1);
	if (!command)
		err(1, "calloc");
	read_all(port, command, request.command_len);

	for (int fd = 0; fd < 3; fd++)
		streams[fd] = memfd_create("stream", MFD_CLOEXEC);
	/* Several processes may share one stream. */
	fcntl(streams[STDOUT_FILENO], F_SETFL, O_APPEND);
	fcntl(streams[STDERR_FILENO], F_SETFL, O_APPEND);
	transfer(port, streams[STDIN_FILENO], request.input_len, 1);

	reply.status = execute(command, streams, request.timeout_s);
	reply.output_len = file_size(streams[STDOUT_FILENO]);
	reply.error_len = file_size(streams[STDERR_FILENO]);
	write_all(port,
		  &(struct reply){ htole32(reply.status), htole32(reply.output_len),
				   htole32(reply.error_len) },
		  sizeof(reply));
	transfer(port, streams[STDOUT_FILENO], reply.output_len, 0);
	transfer(port, streams[STDERR_FILENO], reply.error_len, 0);

	for (int fd = 0; fd < 3; fd++)
		close(streams[fd]);
	free(command);
}

int main(void)
{
	int port = open_port();

	if (chdir("/tmp"))
		err(1, "/tmp");
	write_all(port, "RDY\n", 4);
	for (;;)
		serve(port);
}
