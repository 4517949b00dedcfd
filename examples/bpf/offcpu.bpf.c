// SPDX-License-Identifier: MIT
/*
 * Names each task that comes back to a CPU after more than THRESHOLD_US away. It speaks while the
 * task before still runs, so use -a. It finds a task's fields by CO-RE: the kernel needs BTF.
 *
 *	mote trace -a --no-syscalls -e ./offcpu.bpf.o
 */
#include "emit_text.h"

#include <bpf/bpf_core_read.h>

#ifndef THRESHOLD_US
#define THRESHOLD_US 10000
#endif
#define TASKS_MAX 8192
#define COMM_SIZE 16

struct task_struct {
	int pid;
	char comm[COMM_SIZE];
} __attribute__((preserve_access_index));

/* When each task left its CPU. Tasks that never come back are pushed out in time. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, TASKS_MAX);
	__type(key, int);
	__type(value, __u64);
} left_at SEC(".maps");

/* Text in fixed columns, since kernels before 5.13 have no bpf_snprintf(). */
struct report {
	char microseconds[10];
	char words[sizeof(" us off CPU: ") - 1];
	char tid[7];
	char space;
	char comm[COMM_SIZE];
};

static __always_inline void write_number(char *digits, int width, __u64 value)
{
#pragma unroll
	for (int i = width - 1; i >= 0; i--, value /= 10)
		digits[i] = value ? '0' + value % 10 : ' ';
}

SEC("raw_tracepoint/sched_switch")
int switch_tasks(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *previous = (void *)context->args[1], *next = (void *)context->args[2];
	int leaving = BPF_CORE_READ(previous, pid), coming = BPF_CORE_READ(next, pid);
	struct report report = { .words = " us off CPU: ", .space = ' ' };
	__u64 now = bpf_ktime_get_ns() / 1000, *left;

	if (leaving)
		bpf_map_update_elem(&left_at, &leaving, &now, BPF_ANY);
	left = bpf_map_lookup_elem(&left_at, &coming);
	if (!left)
		return 0;
	if (now - *left > THRESHOLD_US) {
		write_number(report.microseconds, sizeof(report.microseconds), now - *left);
		write_number(report.tid, sizeof(report.tid), coming);
		BPF_CORE_READ_STR_INTO(&report.comm, next, comm);
		emit(context, &report, sizeof(report));
	}
	bpf_map_delete_elem(&left_at, &coming);
	return 0;
}
