// SPDX-License-Identifier: MIT
/*
 * Makes system calls with paths, flags, signals and socket addresses, between two getppid() calls.
 * It works in the present folder, which must be empty, and talks only to its own sockets.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define PORT 4711

static void try_open(const char *path, int flags)
{
	syscall(SYS_openat, AT_FDCWD, path, flags, 0644);
}

static void paths(void)
{
	static const char cold[] = "/never/touched";
	int fd = open("file", O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	char reused[32];

	/* The page is not mapped yet when the call starts. */
	write(fd, cold, sizeof(cold));
	try_open(mmap(NULL, sizeof(cold), PROT_READ, MAP_PRIVATE, fd, 0), O_RDONLY);
	for (int i = 0; i < 20; i++) {
		snprintf(reused, sizeof(reused), "/reused/%d", i);
		try_open(reused, O_WRONLY | O_APPEND);
	}
	try_open("/quote\" back\\slash \033[2J \n \xff \xe2\x82\xac", O_RDONLY);
	try_open((const char *)8, O_RDONLY);
	syscall(SYS_renameat2, AT_FDCWD, "file", AT_FDCWD, "moved", 0);
	syscall(SYS_symlinkat, "moved", AT_FDCWD, "link");
	syscall(SYS_linkat, AT_FDCWD, "link", AT_FDCWD, "hard", AT_SYMLINK_FOLLOW);
	syscall(SYS_readlinkat, AT_FDCWD, "link", reused, sizeof(reused));
	syscall(SYS_mkdirat, AT_FDCWD, "folder", 0755);
	syscall(SYS_unlinkat, AT_FDCWD, "folder", AT_REMOVEDIR);
	syscall(SYS_faccessat, AT_FDCWD, "moved", R_OK | W_OK);
	syscall(SYS_faccessat, AT_FDCWD, "gone", F_OK);
	chdir("/no/such/folder");
	execl("/no/such/program", "program", NULL);
	lseek(fd, 0, SEEK_END);
	fcntl(fd, F_GETFL);
}

static void flags(void)
{
	void *page = mmap(NULL, 4096, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	mprotect(page, 4096, PROT_READ | PROT_EXEC);
	for (int flag = O_CREAT; flag <= O_CLOEXEC; flag <<= 1)
		/* O_SYNC has two bits, and strace has no name for the upper one alone. */
		if (flag != (O_SYNC & ~O_DSYNC))
			try_open("/no/such/file", flag | O_RDWR);
	try_open("/no/such/file", O_PATH);
}

static void signals(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int number = 1; number < 32; number++)
		sigaction(number, NULL, &(struct sigaction){ 0 });
	kill(getpid(), SIGWINCH);
	syscall(SYS_tgkill, getpid(), getpid(), SIGURG);
	wait4(-1, NULL, WNOHANG, NULL);
}

static void talk(const void *address, socklen_t size)
{
	int family = *(const sa_family_t *)address;
	int server = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
	int client = socket(family, SOCK_STREAM, 0);
	struct sockaddr_storage peer;
	socklen_t peer_size = sizeof(peer);

	(void)bind(server, address, size);
	(void)connect(client, address, size);
	listen(server, 1);
	(void)connect(client, address, size);
	getpeername(client, (void *)&peer, &peer_size);
	close(client);
	close(server);
}

static void sockets(void)
{
	struct sockaddr_in inet = { AF_INET, htons(PORT), { htonl(INADDR_LOOPBACK) } }, from;
	struct sockaddr_in6 inet6 = { AF_INET6, htons(PORT), .sin6_addr = IN6ADDR_LOOPBACK_INIT };
	struct sockaddr_un named = { AF_UNIX, "socket" }, abstract = { AF_UNIX, "\0abstract" };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
	socklen_t size = sizeof(from);
	char byte;

	talk(&inet, sizeof(inet));
	talk(&inet6, sizeof(inet6));
	talk(&named, sizeof(named));
	talk(&abstract, offsetof(struct sockaddr_un, sun_path) + strlen("@abstract"));
	(void)bind(fd, (void *)&inet, sizeof(inet));
	sendto(fd, "", 0, MSG_NOSIGNAL | MSG_DONTWAIT, (void *)&inet, sizeof(inet));
	sendmsg(fd, &(struct msghdr){ .msg_name = &inet, .msg_namelen = sizeof(inet) }, 0);
	fcntl(fd, F_SETFL, 0);
	recvfrom(fd, &byte, 1, MSG_PEEK, (void *)&from, &size);
}

int main(void)
{
	getppid();
	paths();
	flags();
	signals();
	sockets();
	getppid();
	return 0;
}
