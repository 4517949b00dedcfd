/* SPDX-License-Identifier: MIT */
/* Every source. A run opens all that are built in, and each looks in the plan for its work. */
#pragma once

#include "core/loop/source.h"

extern const struct source perf_source;
extern const struct source syscall_source;  /* picks the calls that 'mote trace' was asked for */
extern const struct source argument_source; /* their paths and socket addresses */
extern const struct source off_cpu_source;  /* follows perf_source */
extern const struct source bpf_source;
extern const struct source ftrace_source;
extern const struct source kmsg_source;
extern const struct source span_source;
extern const struct source vitals_source;
extern const struct source exits_source;

/* Delivers the ends of processes that still wait to be summed with later ones. */
void exits_source_flush(struct loop *loop);

enum kmsg_mode {
	KMSG_OFF,
	KMSG_FROM_NOW,
	KMSG_FROM_BOOT,
};

extern enum kmsg_mode kmsg_mode;
