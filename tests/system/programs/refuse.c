// SPDX-License-Identifier: MIT
/*
 * Runs a command under a seccomp filter that refuses one system call, as a container's does.
 * flock is refused with ENOSYS, as by a kernel without CONFIG_FILE_LOCKING.
 *
 * usage: refuse CALL COMMAND...
 */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static unsigned int number_of(const char *name)
{
	if (!strcmp(name, "perf_event_open"))
		return SYS_perf_event_open;
	if (!strcmp(name, "sched_setscheduler"))
		return SYS_sched_setscheduler;
	if (!strcmp(name, "mount"))
		return SYS_mount;
	if (!strcmp(name, "flock"))
		return SYS_flock;
	errx(2, "cannot refuse %s", name);
}

int main(int argc, char **argv)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(rules) / sizeof(rules[0]), rules };

	if (argc < 3)
		errx(2, "usage: refuse CALL COMMAND...");
	rules[1].k = number_of(argv[1]);
	if (rules[1].k == SYS_flock)
		rules[2].k = SECCOMP_RET_ERRNO | ENOSYS;
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		err(1, "cannot install the filter");
	execvp(argv[2], argv + 2);
	err(1, "cannot run %s", argv[2]);
}
