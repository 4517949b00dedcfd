// SPDX-License-Identifier: MIT
/*
 * Pins a map, and runs a command while a BPF program writes the bytes 1, 2, 3, 4 to that map each
 * time a task exits. With no arguments it only exits.
 *
 * usage: bpf_pin PATH COMMAND...
 */
#include <err.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int bpf(int command, union bpf_attr attr)
{
	int result = (int)syscall(SYS_bpf, command, &attr, sizeof(attr));

	if (result < 0)
		err(1, "bpf command %d", command);
	return result;
}

static int load(int map)
{
	const struct bpf_insn code[] = {
		{ BPF_ST | BPF_MEM | BPF_W, 10, 0, -8, 0x04030201 },
		{ BPF_LD | BPF_DW, 2, BPF_PSEUDO_MAP_FD, 0, map },
		{ 0 },
		{ BPF_ALU | BPF_MOV, 3, 0, 0, (int)BPF_F_CURRENT_CPU },
		{ BPF_ALU64 | BPF_MOV | BPF_X, 4, 10, 0, 0 },
		{ BPF_ALU64, 4, 0, 0, -8 },
		{ BPF_ALU64 | BPF_MOV, 5, 0, 0, 4 },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_output },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	static union bpf_attr attr = { .prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT };

	attr.insn_cnt = sizeof(code) / sizeof(code[0]);
	attr.insns = (uintptr_t)code;
	attr.license = (uintptr_t) "Dual MIT/GPL";
	/* NOLINTNEXTLINE(*StackAddressEscape): it is static to be all zeros */
	return bpf(BPF_PROG_LOAD, attr);
}

int main(int argc, char **argv)
{
	static union bpf_attr map = { { BPF_MAP_TYPE_PERF_EVENT_ARRAY, 4, 4, 8 } }, pin, hook;

	if (argc < 3)
		return 0;
	pin.pathname = (uintptr_t)argv[1];
	pin.bpf_fd = bpf(BPF_MAP_CREATE, map);
	bpf(BPF_OBJ_PIN, pin);
	hook.raw_tracepoint.name = (uintptr_t) "sched_process_exit";
	hook.raw_tracepoint.prog_fd = load((int)pin.bpf_fd);
	bpf(BPF_RAW_TRACEPOINT_OPEN, hook);
	if (!fork()) {
		execvp(argv[2], argv + 2);
		err(1, "%s", argv[2]);
	}
	return wait(NULL) < 0;
}
