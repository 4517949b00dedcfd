/* SPDX-License-Identifier: MIT */
/*
 * Whether a place in a program can take a uprobe. The kernel checks next to nothing: it writes its
 * breakpoint wherever it is told, and a program whose code or data that spoils will crash.
 */
#pragma once

#include "arch/arch.h"
#include "core/lib/elf_image.h"

#define PROBE_IS_THUMB \
	"it is Thumb code, and the kernel probes only ARM code\nbuild that function with -marm"

struct probed_file {
	struct elf_image code;
	struct elf_image symbols;   /* the same file, or its separate debug file */
	const struct arch_abi *abi; /* whose registers the arguments are in */
};

/* Why @address must not be probed, with the cure; NULL if nothing that is known speaks against it.
 */
const char *probe_hazard(const struct probed_file *file, u64 address, bool is_return);
/* Whether it may be Thumb code, for all that the file says. */
bool probe_may_be_thumb(const struct probed_file *file, u64 address);
