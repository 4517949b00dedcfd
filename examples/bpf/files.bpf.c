// SPDX-License-Identifier: MIT
/*
 * Shows the names of the files that are opened and run, which a call's line has only as pointers.
 * It sees openat(), and not the older open() that musl uses on x86. The kernel needs BTF for CO-RE.
 *
 *	mote trace -e 'open*,execve' -e ./files.bpf.o make
 */
#include "emit_text.h"

#include <bpf/bpf_core_read.h>

#define PATH_SIZE 256
#define TASKS_MAX 4096

struct syscall_trace_enter {
	unsigned long args[0];
} __attribute__((preserve_access_index));

struct linux_binprm {
	const char *filename;
} __attribute__((preserve_access_index));

struct report {
	char verb[sizeof("open ") - 1];
	char path[PATH_SIZE];
};

/* A name is read on leaving the call. Before, its page may not be in memory yet. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, TASKS_MAX);
	__type(key, __u64);
	__type(value, const char *);
} opening SEC(".maps");

static __always_inline void emit_report(void *context, struct report *report, long path_size)
{
	__u64 size = sizeof(report->verb) + path_size;

	/* The verifier must see the bound on the very register that is passed. */
	barrier_var(size);
	if (size <= sizeof(*report) && path_size > 0)
		emit(context, report, size);
}

SEC("tracepoint/syscalls/sys_enter_openat")
int enter_open(struct syscall_trace_enter *context)
{
	__u64 task = bpf_get_current_pid_tgid();
	const char *path = (const char *)context->args[1];

	bpf_map_update_elem(&opening, &task, &path, BPF_ANY);
	return KEEP_HIT;
}

SEC("tracepoint/syscalls/sys_exit_openat")
int leave_open(void *context)
{
	__u64 task = bpf_get_current_pid_tgid();
	const char **path = bpf_map_lookup_elem(&opening, &task);
	struct report report = { .verb = "open " };

	if (!path)
		return KEEP_HIT;
	emit_report(context, &report, bpf_probe_read_user_str(report.path, PATH_SIZE, *path));
	bpf_map_delete_elem(&opening, &task);
	return KEEP_HIT;
}

SEC("raw_tracepoint/sched_process_exec")
int run_file(struct bpf_raw_tracepoint_args *context)
{
	struct linux_binprm *program = (void *)context->args[2];
	const char *path = BPF_CORE_READ(program, filename);
	struct report report = { .verb = "exec " };

	emit_report(context, &report, bpf_probe_read_kernel_str(report.path, PATH_SIZE, path));
	return 0;
}
