/* SPDX-License-Identifier: MIT */
/* For arch/ itself: whose tables this program needs. The host needs all, and a device its own. */
#pragma once

#include <elf.h>

#include "arch/arch.h"

#if defined(MOTE_HOST) || defined(__x86_64__) || defined(__i386__)
#define HAS_X86 true
#else
#define HAS_X86 false
#endif
#if defined(MOTE_HOST) || defined(__aarch64__) || defined(__arm__)
#define HAS_ARM true
#else
#define HAS_ARM false
#endif
#if defined(MOTE_HOST) || defined(__riscv)
#define HAS_RISCV true
#else
#define HAS_RISCV false
#endif
#if defined(MOTE_HOST) || defined(__mips__)
#define HAS_MIPS true
#else
#define HAS_MIPS false
#endif

/* Of either width. @kernel may be NULL. */
static inline bool is_arm(const struct arch_abi *kernel)
{
	return HAS_ARM && kernel &&
	       (kernel->elf_machine == EM_AARCH64 || kernel->elf_machine == EM_ARM);
}

/* MIPS has its own numbers for signals, errors and many flags. @kernel may be NULL. */
static inline bool is_mips(const struct arch_abi *kernel)
{
	return HAS_MIPS && kernel && kernel->elf_machine == EM_MIPS;
}
