/* SPDX-License-Identifier: MIT */
/*
 * Scrubbing of call chains. In code without frame pointers the kernel takes any word for a return
 * address, a piece of a key too. Only those that lead into the task's code are kept. The host shows
 * no others, so the frames stay the same.
 */
#pragma once

#include "core/task/tasks.h"

/* Twice what a kernel gives by default. A longer chain that needs scrubbing is cut there. */
#define SCRUBBED_CHAIN_MAX 256

struct scrubbed_chain {
	u64 link_register;
	u64 chain[SCRUBBED_CHAIN_MAX];
};

/*
 * May point @sample at @copy. The link register goes with the chain, if it is the only register.
 * If the task's mappings are unknown, none of its callers is kept.
 */
void scrub_chain(struct scrubbed_chain *copy, struct tasks *tasks, struct record *sample);
