// SPDX-License-Identifier: MIT
/* usage: bpf_spin NAME MS. Spends MS of CPU time (0 for ever) in a BPF program of that name. */
#include <err.h>
#include <linux/bpf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define TURNS 10000
#define RUNS  100

int main(int argc, char **argv)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = TURNS },
		{ .code = BPF_ALU64 | BPF_SUB | BPF_K, .imm = 1 },
		{ .code = BPF_JMP | BPF_JNE | BPF_K, .off = -2 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr load, run;
	static char packet[64];
	long ms;

	if (argc != 3)
		errx(2, "usage: bpf_spin NAME MS");
	ms = strtol(argv[2], NULL, 10);
	load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	load.insn_cnt = sizeof(code) / sizeof(code[0]);
	load.insns = (unsigned long)code;
	load.license = (unsigned long)"MIT";
	strncpy(load.prog_name, argv[1], sizeof(load.prog_name) - 1);
	run.test.prog_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	run.test.data_in = (unsigned long)packet;
	run.test.data_size_in = sizeof(packet);
	run.test.repeat = RUNS;
	while (!ms || clock() < ms * (CLOCKS_PER_SEC / 1000))
		if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof(run)))
			err(1, "cannot load or run the program");
	return 0;
}
