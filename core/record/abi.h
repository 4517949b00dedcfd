/* SPDX-License-Identifier: MIT */
/*
 * The kernel's perf interface as of Linux 6.12, under the kernel's names. It is spelled out here
 * because a board's toolchain has headers as old as its kernel, while one binary must know every
 * record and the host must read them all. Use it in place of <linux/perf_event.h>.
 */
#pragma once

#include "core/lib/types.h"

enum perf_type {
	PERF_TYPE_HARDWARE,
	PERF_TYPE_SOFTWARE,
	PERF_TYPE_TRACEPOINT,
	PERF_TYPE_HW_CACHE,
	PERF_TYPE_RAW,
	PERF_TYPE_BREAKPOINT,
};

enum {
	PERF_COUNT_HW_CPU_CYCLES = 0,
	PERF_COUNT_SW_CPU_CLOCK = 0,
	PERF_COUNT_SW_TASK_CLOCK = 1,
	PERF_COUNT_SW_DUMMY = 9,
	PERF_COUNT_SW_BPF_OUTPUT = 10,
};

enum perf_sample_type {
	PERF_SAMPLE_IP = 1 << 0,
	PERF_SAMPLE_TID = 1 << 1,
	PERF_SAMPLE_TIME = 1 << 2,
	PERF_SAMPLE_ADDR = 1 << 3,
	PERF_SAMPLE_READ = 1 << 4,
	PERF_SAMPLE_CALLCHAIN = 1 << 5,
	PERF_SAMPLE_ID = 1 << 6,
	PERF_SAMPLE_CPU = 1 << 7,
	PERF_SAMPLE_PERIOD = 1 << 8,
	PERF_SAMPLE_STREAM_ID = 1 << 9,
	PERF_SAMPLE_RAW = 1 << 10,
	PERF_SAMPLE_BRANCH_STACK = 1 << 11,
	PERF_SAMPLE_REGS_USER = 1 << 12,
	PERF_SAMPLE_STACK_USER = 1 << 13,
	PERF_SAMPLE_WEIGHT = 1 << 14,
	PERF_SAMPLE_DATA_SRC = 1 << 15,
	PERF_SAMPLE_IDENTIFIER = 1 << 16,
	PERF_SAMPLE_TRANSACTION = 1 << 17,
	PERF_SAMPLE_REGS_INTR = 1 << 18,
	PERF_SAMPLE_PHYS_ADDR = 1 << 19,
	PERF_SAMPLE_AUX = 1 << 20,
	PERF_SAMPLE_CGROUP = 1 << 21,
	PERF_SAMPLE_DATA_PAGE_SIZE = 1 << 22,
	PERF_SAMPLE_CODE_PAGE_SIZE = 1 << 23,
	PERF_SAMPLE_WEIGHT_STRUCT = 1 << 24,
	PERF_SAMPLE_MAX = 1 << 25,
};

enum perf_read_format {
	PERF_FORMAT_TOTAL_TIME_ENABLED = 1 << 0,
	PERF_FORMAT_TOTAL_TIME_RUNNING = 1 << 1,
	PERF_FORMAT_ID = 1 << 2,
	PERF_FORMAT_GROUP = 1 << 3,
	PERF_FORMAT_LOST = 1 << 4,
	PERF_FORMAT_MAX = 1 << 5,
};

/* The bits of branch_sample_type that change a sample's layout or meaning. */
enum {
	PERF_SAMPLE_BRANCH_CALL_STACK = 1 << 11,
	PERF_SAMPLE_BRANCH_HW_INDEX = 1 << 17,
	PERF_SAMPLE_BRANCH_COUNTERS = 1 << 19,
};

enum {
	PERF_SAMPLE_REGS_ABI_NONE,
	PERF_SAMPLE_REGS_ABI_32,
	PERF_SAMPLE_REGS_ABI_64
};

/* Call chain entries from PERF_CONTEXT_MAX up say whose addresses follow. */
#define PERF_CONTEXT_HV	    ((u64)-32)
#define PERF_CONTEXT_KERNEL ((u64)-128)
#define PERF_CONTEXT_USER   ((u64)-512)
/* Newer than the rest: a cookie follows, and the addresses come in a record of their own. */
#define PERF_CONTEXT_USER_DEFERRED ((u64)-640)
#define PERF_CONTEXT_GUEST	   ((u64)-2048)
#define PERF_CONTEXT_GUEST_KERNEL  ((u64)-2176)
#define PERF_CONTEXT_GUEST_USER	   ((u64)-2560)
#define PERF_CONTEXT_MAX	   ((u64)-4095)

struct perf_event_attr {
	u32 type;
	u32 size;
	u64 config;
	union {
		u64 sample_period;
		u64 sample_freq;
	};
	u64 sample_type;
	u64 read_format;
	union {
		u64 flags;
		struct {
			u64 disabled : 1, inherit : 1, pinned : 1, exclusive : 1;
			u64 exclude_user : 1, exclude_kernel : 1, exclude_hv : 1, exclude_idle : 1;
			u64 mmap : 1, comm : 1, freq : 1, inherit_stat : 1;
			u64 enable_on_exec : 1, task : 1, watermark : 1, precise_ip : 2;
			u64 mmap_data : 1, sample_id_all : 1, exclude_host : 1, exclude_guest : 1;
			u64 exclude_callchain_kernel : 1, exclude_callchain_user : 1, mmap2 : 1;
			u64 comm_exec : 1, use_clockid : 1, context_switch : 1, write_backward : 1;
			u64 namespaces : 1, ksymbol : 1, bpf_event : 1, aux_output : 1;
			u64 cgroup : 1, text_poke : 1, build_id : 1, inherit_thread : 1;
			u64 remove_on_exec : 1, sigtrap : 1, defer_callchain : 1, defer_output : 1;
		};
	};
	union {
		u32 wakeup_events;
		u32 wakeup_watermark;
	};
	u32 bp_type;
	union {
		u64 config1;
		u64 bp_addr;
	};
	union {
		u64 config2;
		u64 bp_len;
	};
	u64 branch_sample_type;
	u64 sample_regs_user;
	u32 sample_stack_user;
	s32 clockid;
	u64 sample_regs_intr;
	u32 aux_watermark;
	u16 sample_max_stack;
	u16 reserved_2;
	u32 aux_sample_size;
	u32 reserved_3;
	u64 sig_data;
	u64 config3;
};

_Static_assert(sizeof(struct perf_event_attr) == 136, "the attr of Linux 6.3 to 6.12");

enum perf_record_type {
	PERF_RECORD_MMAP = 1,
	PERF_RECORD_LOST,
	PERF_RECORD_COMM,
	PERF_RECORD_EXIT,
	PERF_RECORD_THROTTLE,
	PERF_RECORD_UNTHROTTLE,
	PERF_RECORD_FORK,
	PERF_RECORD_READ,
	PERF_RECORD_SAMPLE,
	PERF_RECORD_MMAP2,
	PERF_RECORD_AUX,
	PERF_RECORD_ITRACE_START,
	PERF_RECORD_LOST_SAMPLES,
	PERF_RECORD_SWITCH,
	PERF_RECORD_SWITCH_CPU_WIDE,
	PERF_RECORD_NAMESPACES,
	PERF_RECORD_KSYMBOL,
	PERF_RECORD_BPF_EVENT,
	PERF_RECORD_CGROUP,
	PERF_RECORD_TEXT_POKE,
	PERF_RECORD_AUX_OUTPUT_HW_ID,
	PERF_RECORD_CALLCHAIN_DEFERRED,

	/* From here up, records are written by tools and have no trailer. */
	PERF_RECORD_USER_TYPE_START = 64,
	PERF_RECORD_FINISHED_ROUND = 68,
	PERF_RECORD_FINISHED_INIT = 82,
};

enum perf_record_misc {
	PERF_RECORD_MISC_KERNEL = 1,
	PERF_RECORD_MISC_USER = 2,
	PERF_RECORD_MISC_HYPERVISOR = 3,
	PERF_RECORD_MISC_GUEST_KERNEL = 4,
	PERF_RECORD_MISC_GUEST_USER = 5,
	PERF_RECORD_MISC_CPUMODE_MASK = 7,
	PERF_RECORD_MISC_MMAP_DATA = 1 << 13,
	PERF_RECORD_MISC_COMM_EXEC = 1 << 13,
	/* On a synthesized FORK: the child's mappings are given, and not the parent's. */
	PERF_RECORD_MISC_FORK_EXEC = 1 << 13,
	PERF_RECORD_MISC_SWITCH_OUT = 1 << 13,
	PERF_RECORD_MISC_EXACT_IP = 1 << 14,
	PERF_RECORD_MISC_SWITCH_OUT_PREEMPT = 1 << 14,
	PERF_RECORD_MISC_MMAP_BUILD_ID = 1 << 14,
};

struct perf_event_header {
	u32 type;
	u16 misc;
	u16 size;
};

/* The bodies of the side-band records that both programs act on. Names are padded to 8 bytes. */

#define COMM_SIZE    16
#define BUILD_ID_MAX 20

struct comm_body {
	u32 pid, tid;
	char comm[];
};

/* FORK and EXIT */
struct task_body {
	u32 pid, ppid, tid, ptid;
	u64 time;
};

struct mmap_body {
	u32 pid, tid;
	u64 start, length, offset;
	char path[];
};

/* Which file is mapped. PERF_RECORD_MISC_MMAP_BUILD_ID says which of the two it holds. */
union file_id {
	struct {
		u32 major, minor;
		u64 inode, generation;
	};
	struct {
		u8 build_id_size, reserved[3];
		u8 build_id[BUILD_ID_MAX];
	};
};

struct mmap2_body {
	u32 pid, tid;
	u64 start, length, offset;
	union file_id file;
	u32 prot, flags;
	char path[];
};

struct lost_body {
	u64 id, count;
};

struct ksymbol_body {
	u64 address;
	u32 length;
	u16 type, flags;
	char name[];
};
