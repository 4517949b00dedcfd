/* SPDX-License-Identifier: MIT */
/*
 * What a program needs in order to speak on mote's timeline: the map "channel", and emit().
 * mote shows a payload as text if it is a string followed by nothing but zeros.
 */
#pragma once

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

/* With no max_entries, libbpf gives it a slot for each CPU. */
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(int));
	__uint(value_size, sizeof(int));
} channel SEC(".maps");

/* A tracepoint's program that returns 0 hides that hit from everyone who traces it with perf. */
#define KEEP_HIT 1

static __always_inline void emit(void *context, void *payload, __u64 size)
{
	bpf_perf_event_output(context, &channel, BPF_F_CURRENT_CPU, payload, size);
}

/* The kernel lends its tracing helpers only to programs that the GPL can take in. */
char LICENSE[] SEC("license") = "Dual MIT/GPL";
