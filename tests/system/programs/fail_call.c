// SPDX-License-Identifier: MIT
/*
 * Runs a program, and makes one system call of it or of its threads fail. Its children are spared.
 *
 * usage: fail_call [-k FILE] N ERRNO PROGRAM...
 *
 * N counts the calls that can fail, from 1. With an ERRNO of 0 it counts writes, and cuts that one
 * to half its length. The last line on stderr is "fail_call: FAILED CALLS": the number of the
 * system call that it failed, or -1, and how many it counted.
 *
 * With -k, the call is one of any mote that descends from the program: the first of a kind that
 * FILE does not list, and it is added there. Only one kind in N is taken. A kind is the subcommand,
 * whether a stop is under way, the call, and the file that it acts on, without digits.
 */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic int listener = -1, program;
static long wanted, error, count, failed = -1;
static FILE *kinds_file;
static char kinds[1 << 16];

static bool can_fail(int call)
{
	/* With sound arguments. A failed close() has closed all the same. */
	static const int never[] = {
		SYS_close,	     SYS_exit,		SYS_exit_group,	    SYS_execve,
		SYS_getpid,	     SYS_gettid,	SYS_geteuid,	    SYS_getuid,
		SYS_uname,	     SYS_rt_sigaction,	SYS_rt_sigprocmask, SYS_rt_sigreturn,
		SYS_set_tid_address, SYS_clock_gettime, SYS_futex,	    SYS_kill,
		SYS_getppid,
#ifdef SYS_arch_prctl
		SYS_arch_prctl,
#endif
	};

	if (!error)
		return call == SYS_write || call == SYS_pwrite64;
	for (size_t i = 0; i < sizeof(never) / sizeof(never[0]); i++)
		if (call == never[i])
			return false;
	return true;
}

static bool is_of_program(int tid)
{
	return program && !syscall(SYS_tgkill, program, tid, 0);
}

/* Its first argument, or NULL if it is no mote. */
static const char *subcommand_of(int tid)
{
	static char words[64];
	int fd;

	sprintf(words, "/proc/%d/cmdline", tid);
	fd = open(words, O_RDONLY);
	words[0] = '\0';
	if (read(fd, words, sizeof(words) - 1) < 0)
		words[0] = '\0';
	close(fd);
	return strcmp(words, "mote") ? NULL : words + sizeof("mote");
}

static void find_file(const struct seccomp_notif *call, char *path, size_t size)
{
	int nr = call->data.nr, named = nr == SYS_openat || nr == SYS_mkdirat || nr == SYS_unlinkat;
	struct iovec here = { path, size }, there = { (void *)(long)call->data.args[named], size };
	char link[64];

	sprintf(link, "/proc/%d/fd/%llu", call->pid, call->data.args[0]);
	if ((named || readlink(link, path, size) < 0) &&
	    (process_vm_readv(call->pid, &here, 1, &there, 1, 0) < 0 || (!named && *path != '/')))
		*path = '\0';
}

static bool is_of_new_kind(const struct seccomp_notif *call)
{
	static bool is_stopping;
	const char *subcommand = failed < 0 ? subcommand_of(call->pid) : NULL;
	char path[128] = "", kind[256], *end = kind;
	unsigned int hash = 0;

	if (!subcommand)
		return false;
	is_stopping |= !strcmp(subcommand, "stop");
	find_file(call, path, sizeof(path) - 1);
	end += sprintf(end, "<%s%s %d ", subcommand, is_stopping ? ", stopping" : "",
		       call->data.nr);
	for (const char *at = path; *at; at++)
		if (!isdigit(*at))
			*end++ = *at;
	strcpy(end, ">\n");
	for (const char *at = kind; *at; at++)
		hash = hash * 31 + *at;
	return hash % wanted == 0 && !strstr(kinds, kind) && fputs(kind, kinds_file) >= 0;
}

static bool is_chosen(const struct seccomp_notif *call)
{
	if (!can_fail(call->data.nr))
		return false;
	return kinds_file ? is_of_new_kind(call) : is_of_program(call->pid) && ++count == wanted;
}

static long write_half(const struct seccomp_data *call)
{
	static char bytes[1 << 20];
	size_t size = (call->args[2] < sizeof(bytes) ? call->args[2] + 1 : sizeof(bytes)) / 2;
	struct iovec here = { bytes, size }, there = { (void *)(long)call->args[1], size };
	int fd = syscall(SYS_pidfd_getfd, syscall(SYS_pidfd_open, program, 0), call->args[0], 0);
	long written;

	if (fd < 0 || process_vm_readv(program, &here, 1, &there, 1, 0) < 0)
		err(1, "cannot reach the program");
	written = call->nr == SYS_write ? write(fd, bytes, size) :
					  pwrite(fd, bytes, size, call->args[3]);
	close(fd);
	return written;
}

static void *supervise(void *unused)
{
	while (listener < 0)
		usleep(100);
	for (;;) {
		struct seccomp_notif call = { 0 };
		struct seccomp_notif_resp reply = { 0 };

		if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
			continue;
		reply.id = call.id;
		if (is_chosen(&call)) {
			failed = call.data.nr;
			reply.error = -error;
			reply.val = error ? 0 : write_half(&call.data);
		} else {
			reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
		}
		if (!program && call.data.nr == SYS_execve)
			program = call.pid;
		ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct sock_filter all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
	pthread_t thread;
	int status;

	if (argc > 2 && !strcmp(argv[1], "-k")) {
		kinds_file = fopen(argv[2], "a+e");
		if (!kinds_file || fread(kinds, 1, sizeof(kinds), kinds_file) == sizeof(kinds))
			errx(1, "cannot read %s", argv[2]);
		setbuf(kinds_file, NULL);
		argc -= 2;
		argv += 2;
	}
	if (argc < 4)
		errx(2, "usage: fail_call [-k FILE] N ERRNO PROGRAM...");
	wanted = strtol(argv[1], NULL, 10);
	error = strtol(argv[2], NULL, 10);
	/* A filter holds for the thread that installs it, so the supervisor is started first. */
	pthread_create(&thread, NULL, supervise, NULL);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
			   &(struct sock_fprog){ 1, &all });
	if (listener < 0)
		err(1, "cannot install the filter");
	if (!fork()) {
		execv(argv[3], argv + 3);
		err(1, "cannot run %s", argv[3]);
	}
	wait(&status);
	fprintf(stderr, "fail_call: %ld %ld\n", failed, count);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
