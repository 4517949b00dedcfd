/* SPDX-License-Identifier: MIT */
/*
 * The tree of a flame graph: tasks, then their stacks from the outermost function in, merged by
 * name. It is an array in which each node comes before its children, and those in the order of
 * their names, so equal profiles give equal pictures. Node 0 is the root.
 */
#pragma once

#include "host/session/profile.h"

/* The letters name the colours in web/flamegraph.css. */
enum flame_kind {
	FLAME_TASK = 't',
	FLAME_USER = 'u',
	FLAME_INLINED = 'i',
	FLAME_KERNEL = 'k',
	FLAME_UNNAMED = 'n',
};

struct flame {
	const char *name;
	const struct frame *frame; /* NULL if it is no function */
	enum flame_kind kind;
	unsigned int depth;
	/* With its children's: the periods and the samples, and the periods of the older profile.
	 */
	u64 weight, samples, before;
};

/* Returns an array of struct flame. @before may be NULL. Both must have PROFILE_COMM. */
GArray *flames_build(const struct profile_event *event, const struct profile_event *before);
