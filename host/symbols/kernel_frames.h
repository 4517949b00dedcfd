/* SPDX-License-Identifier: MIT */
/*
 * Names for one boot's kernel addresses. They come from the first of these that has one: a KSYMBOL
 * record, vmlinux, --kallsyms, the recording's own symbols, a module's file. The host's running
 * kernel is never asked.
 */
#pragma once

#include "host/symbols/space.h"

/* How recordings name the kernel's mapping, followed by the symbol that anchors it. */
#define KERNEL_PATH "[kernel.kallsyms]"

/* A NOTE_SYMBOL, with printable and interned names. */
struct kernel_symbol {
	u64 address, size;
	const char *name;
	const char *module; /* or NULL */
};

/* For --vmlinux and --kallsyms. Each returns 0 or a reported error. */
int kernel_use_vmlinux(const char *path);
int kernel_use_kallsyms(const char *path);
bool kernel_file_given(void);

/* @symbols holds struct kernel_symbol by address, and must outlast it. */
struct kernel *kernel_new(const GArray *symbols);
void kernel_free(struct kernel *kernel);

/*
 * Maps the kernel proper. Its offset is where the symbol @anchor, such as "_text", lay this boot.
 */
void kernel_map_text(struct kernel *kernel, const struct mapping *mapping, const char *anchor);
void kernel_map_module(struct kernel *kernel, const struct mapping *mapping, u64 time);
/* Names generated code from now on, or with a NULL @name no longer. */
void kernel_map_ksymbol(struct kernel *kernel, u64 start, u64 end, bool is_bpf, const char *name);

/* The innermost frame at @address, never NULL. */
const struct frame *kernel_frame(struct kernel *kernel, u64 address);
