/* SPDX-License-Identifier: MIT */
/*
 * Taskstats: the kernel sends a message over netlink as each thread ends. Unlike the proc
 * connector's it has the name, the parent and the lifetime, which /proc no longer has by then. A
 * socket filter drops the short-lived that end with 0, so they wake no one. Errors are silent.
 */
#pragma once

#include "core/task/exit_tally.h"

/* An end with 0 is reported from this lifetime on, which is 67 s. */
#define TASKSTATS_LONG_LIFE_BITS 26

struct thread_exit {
	struct process_exit exit; /* without its time */
	u64 peak_size;		  /* of its memory: threads have it in common */
	u32 tgid;		  /* 0 if the kernel does not say, as before Linux 5.19 */
	bool ends_group; /* such a kernel does say it for the last of several threads: this one */
};

/* Returns a descriptor that does not block. It takes CAP_NET_ADMIN, outside of any container. */
int taskstats_open(void);
/* Returns 0, -EAGAIN, -ENOBUFS if messages were lost, or -EBADMSG for one that is no exit. */
int taskstats_read(int fd, struct thread_exit *thread);
/* The same, for one message. */
int taskstats_parse(struct bytes message, struct thread_exit *thread);
