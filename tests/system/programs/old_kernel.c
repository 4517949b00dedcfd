// SPDX-License-Identifier: MIT
/*
 * Runs a command whose perf_event_open() behaves like an older kernel's.
 *
 * usage: old_kernel RELEASE COMMAND...        RELEASE is 404 for Linux 4.4, 612 for 6.12
 *
 * An attr that is too new for that release is refused with the errno that it would give. Any other
 * goes on to the real kernel.
 */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static long release;
static int listener;

static int refusal(const struct perf_event_attr *attr)
{
	const struct {
		long since;
		__u64 is_used;
	} features[] = {
		{ 612, attr->inherit && attr->sample_type & PERF_SAMPLE_READ },
		{ 608, attr->branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS },
		{ 600, attr->read_format & PERF_FORMAT_LOST },
		{ 512, attr->build_id || attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT },
		{ 511,
		  attr->sample_type & (PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE) },
		{ 509, attr->text_poke },
		{ 507, attr->cgroup || attr->sample_type & PERF_SAMPLE_CGROUP },
		{ 507, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX },
		{ 501, attr->ksymbol || attr->bpf_event },
		{ 414, attr->sample_type & PERF_SAMPLE_PHYS_ADDR },
		{ 412, attr->namespaces },
		{ 408, attr->sample_max_stack },
		{ 403, attr->context_switch },
	};

	if (attr->config3 && release < 603)
		return E2BIG;
	for (size_t i = 0; i < sizeof(features) / sizeof(features[0]); i++)
		if (features[i].is_used && release < features[i].since)
			return EINVAL;
	return 0;
}

static void *answer(void *unused)
{
	for (;;) {
		struct seccomp_notif call = { 0 };
		struct seccomp_notif_resp reply = { 0 };
		struct perf_event_attr attr;
		struct iovec here = { &attr, sizeof(attr) }, there = { NULL, sizeof(attr) };

		if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
			continue;
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		there.iov_base = (void *)(long)call.data.args[0];
		if (process_vm_readv(call.pid, &here, 1, &there, 1, 0) < 0)
			err(1, "cannot read the attr");
		reply.id = call.id;
		reply.error = -refusal(&attr);
		reply.flags = reply.error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE;
		ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(rules) / sizeof(rules[0]), rules };
	pthread_t thread;
	int status;

	if (argc < 3)
		errx(2, "usage: old_kernel RELEASE COMMAND...");
	release = strtol(argv[1], NULL, 10);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
			   &program);
	if (listener < 0)
		err(1, "cannot install the filter");
	if (!fork()) {
		execvp(argv[2], argv + 2);
		err(1, "cannot run %s", argv[2]);
	}
	pthread_create(&thread, NULL, answer, NULL);
	wait(&status);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
