/* SPDX-License-Identifier: MIT */
/*
 * What addresses turn into: objects, frames and stacks. They last until the program ends and are
 * shared by all sessions, so equal ones are the same pointer, and nobody frees them.
 *
 * Every name here is printable: valid UTF-8, with control characters escaped as \xNN, and interned,
 * so it too compares by pointer. Markup is not escaped.
 */
#pragma once

#include "core/record/abi.h"

/* The most frames in a stack. A longer one loses its outer end. */
#define STACK_DEPTH_MAX 1024

/* A PLT stub is named after its function, with this suffix; or else by that name. */
#define PLT_SUFFIX "@plt"
#define PLT_NAME   ".plt"

enum object_kind {
	OBJECT_NONE, /* stands in where an address is in no known mapping */
	OBJECT_FILE,
	OBJECT_VDSO,
	OBJECT_ANONYMOUS, /* code that a JIT wrote */
	OBJECT_KERNEL,
	OBJECT_MODULE,
	OBJECT_KSYMBOL, /* a BPF program or a trampoline */
};

/* Something that holds code on the device. */
struct object {
	const char *path;
	const char *name;     /* short: "libc.so.6", "[kernel]", "[ext4]", "[unknown]" */
	const char *build_id; /* in hex, or NULL */
	enum object_kind kind;
	u32 id; /* from 1 */
};

struct frame {
	/*
	 * Demangled. Without a symbol, named is false and this is the object's name in brackets:
	 * "[libz.so]", or "[libz.so+0x3f40]" if it is known that the function starts at that
	 * offset.
	 */
	const char *function;
	const struct object *object;
	bool named;
	bool has_start; /* offset holds even without a symbol */
	bool kernel;
	bool inlined; /* into the next frame of the stack */
	u32 id;	      /* from 1 */
	/* The frame that stands for the whole function, in which the fields below are zero. */
	const struct frame *plain;

	u64 address; /* the offset in a file, else the address; of a caller, within the call */
	u64 offset;  /* from the function's start */
	const char *source; /* or NULL */
	u32 line;
	const struct frame *inlined_into; /* or NULL */
};

/* Why a stack stops short of its outermost function. */
enum stack_end {
	STACK_WHOLE,	   /* or not known to be short, as with frame pointers */
	STACK_COPY_SHORT,  /* the copy of the stack was too small */
	STACK_NO_FILE,	   /* the last frame's file was not found */
	STACK_NO_TABLES,   /* its file has no unwind tables for it, and no guess holds */
	STACK_NO_MAPPING,  /* a return address is in no known mapping */
	STACK_BAD_FRAME,   /* the tables lead nowhere */
	STACK_SWITCHED,	   /* its callers are on another stack than the one that was copied */
	STACK_NO_BRANCHES, /* the processor has no more branch records */
	STACK_NO_DEFERRED, /* the record with its user chain never came */
	STACK_TOO_DEEP,
	NR_STACK_ENDS,
};

/* What pictures and exports put at the root of a stack that is not whole. */
#define STACK_CUT_NAME "[incomplete]"

struct stack {
	u32 id;			      /* from 1; 0 if it is not interned */
	u16 depth;		      /* at least 1 */
	u16 end;		      /* an enum stack_end */
	const struct frame *frames[]; /* leaf first */
};

/*
 * The lasting twin of @frame, with its id and plain set. A NULL function stands for an address
 * without a symbol.
 */
const struct frame *frame_intern(const struct frame *frame);
/* The lasting twin of @stack. */
const struct stack *stack_intern(const struct stack *wanted);

/* The leaf, passing over what was inlined: the function that the symbol table names. */
static inline const struct frame *stack_leaf(const struct stack *stack)
{
	unsigned int at = 0;

	while (stack->frames[at]->inlined && at + 1 < stack->depth)
		at++;
	return stack->frames[at];
}

/* The printable, interned form of the first @size bytes of @text, or of all before a NUL. */
const char *printable(const char *text, size_t size);
