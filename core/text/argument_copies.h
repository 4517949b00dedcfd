/* SPDX-License-Identifier: MIT */
/*
 * What the pointers of system calls point at: paths and socket addresses, as the kernel copied
 * them. Each comes as a NOTE_ARGUMENT during its call, and is kept until the call's line is out.
 */
#pragma once

#include "arch/arch.h"
#include "core/lib/buf.h"
#include "core/record/note.h"

/* A longer path is cut, and shown as cut. */
#define ARGUMENT_SIZE_MAX KIB
/* With more at once, the oldest is shown as a pointer again. */
#define ARGUMENT_COPIES (IS_ENABLED(CONFIG_TRACE_ARGUMENTS) ? 64 : 0)

/* Above the tid, in the note's a. */
enum argument_kind {
	ARGUMENT_TEXT, /* with its NUL, unless it is cut */
	ARGUMENT_ADDRESS,
};

#define ARGUMENT_KIND_SHIFT 32

struct open_call;

struct argument_copy {
	const struct open_call *owner; /* NULL while it is free */
	u64 time;
	u64 pointer; /* 0 if the kernel does not tell */
	u16 size;
	u8 kind;
	u8 data[ARGUMENT_SIZE_MAX];
};

/* Zeroed, it is empty. */
struct argument_copies {
	struct argument_copy all[ARGUMENT_COPIES];
};

/* The thread whose call @record belongs to, or 0 if it is no NOTE_ARGUMENT. */
u32 argument_tid(const struct record *record);

/* Keeps such a note for @open. Returns false if it is of no argument of that call, or a repeat. */
bool copies_add(struct argument_copies *copies, struct open_call *open,
		const struct record *record);
const struct argument_copy *copies_find(const struct argument_copies *copies,
					const struct open_call *open, enum argument_kind kind,
					u64 pointer);
void copies_release(struct argument_copies *copies, const struct open_call *open);

/* Adds a text in quotes, or a socket address in braces. */
void text_copy(struct buf *line, const struct arch_abi *kernel, const struct argument_copy *copy);
