/* SPDX-License-Identifier: MIT */
/*
 * The tree of a flame graph: tasks, then their stacks from the outermost function in, merged by
 * function and file. It is an array in which each node comes before its children, and those in the
 * order of their names, so equal profiles give equal pictures. Node 0 is the root.
 *
 * The whole tree of a large profile is never made. Frames that are too narrow for the room that a
 * page has are folded, with all that they call, into a last child of their caller.
 */
#pragma once

#include <jansson.h>

#include "host/session/profile.h"

#define FLAME_FOLDED_NAME "[too narrow]"

/* As many as web/flamegraph.css has, of each kind of frame and of each direction of change. */
#define FLAME_SHADES 4

/* The letters name the colours in web/flamegraph.css. */
enum flame_kind {
	FLAME_TASK = 't',
	FLAME_USER = 'u',
	FLAME_INLINED = 'i',
	FLAME_KERNEL = 'k',
	FLAME_UNNAMED = 'n',
	FLAME_FOLDED = 'f',
};

struct flame_label {
	const char *name;
	const char *file; /* short, unless two files of a profile share that name; or "" */
	u64 kind;
};

struct flame {
	struct flame_label label;
	/* With its children's: the periods and the samples, and the older profile's periods. */
	u64 weight, samples, before;
	u32 depth;
	u32 first_path, end_path; /* the paths through it; if it is folded, through its parent */
};

/* An entry of a profile, as the way from the root to a node. */
struct flame_path {
	const struct profile_entry *entry;
	u32 shared; /* the depth down to which it agrees with the path before */
	bool is_before;
};

struct flames {
	/* The caller sets these. Events must have PROFILE_COMM, and @before may be NULL. */
	const struct profile_event *event, *before;
	bool inverted;	    /* from the leaves to the tasks */
	bool ignores_files; /* functions of one name are one */

	GArray *nodes; /* of struct flame */
	double least;  /* frames with a smaller share, in both profiles, are folded */
	GArray *paths; /* of struct flame_path, in the order of the nodes */

	/* The rest is for this folder alone. */
	GHashTable *shared_names; /* the set of short names that several files have */
};

/* Makes the tree, or makes it again, so that flames_as_json() takes at most @room bytes. */
void flames_build(struct flames *flames, size_t room);
void flames_clear(struct flames *flames);

/* For each path, the number of the node where it ends. The caller frees them. */
u32 *flames_path_ends(const struct flames *flames);
/* What readTree() of web/flame-tree.js reads. */
json_t *flames_as_json(const struct flames *flames);
/* A sentence on what was folded, for the caller to free; NULL if nothing was. */
char *flames_describe_folding(const struct flames *flames);

/* By name, so that a function has the same colour everywhere and in every picture. */
static inline unsigned int flame_shade(const struct flame_label *label)
{
	return g_str_hash(label->name) % FLAME_SHADES;
}

static inline double flame_share(u64 part, u64 whole)
{
	return whole ? (double)part / (double)whole : 0;
}
