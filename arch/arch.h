/* SPDX-License-Identifier: MIT */
/*
 * All that depends on the processor: registers, core PMUs and CRC instructions.
 *
 * The register tables are plain data. The host links them all, and a device those of its family.
 * A register goes by its bit in perf's masks, which the kernel's architecture defines.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARCH_MAX_REGISTERS 33
#define ARCH_MAX_ARGUMENTS 8
#define ARCH_NONE	   (-1)

struct arch_abi {
	const char *name;	    /* a machine name as uname gives it */
	const char *other_names;    /* more of them, as prefixes with a space after each */
	const char *register_names; /* by bit, with spaces between */
	/* Of the 32-bit tasks under this kernel, or NULL. Its bits index this kernel's mask. */
	const struct arch_abi *compat;
	uint64_t mask;	       /* every register that a kernel of this ABI can sample */
	uint8_t mode_bits;     /* the low bits of a code pointer that choose the instruction set */
	bool signs_pointers;   /* the bits above the address space may hold a signature */
	bool no_user_chains;   /* the kernel follows no frame pointers in user space */
	bool chains_lack_lr;   /* its user chains miss the caller of a leaf that has no frame */
	bool probes_by_number; /* kprobe_events calls a register rN, and not by its name */
	uint16_t elf_machine;
	uint8_t word_size;
	int8_t ip, sp, fp, lr; /* lr is ARCH_NONE where calls push the return address */
	int8_t result;
	uint8_t nr_kernel_arguments, nr_user_arguments; /* how many are passed in registers */
	int8_t arguments[ARCH_MAX_ARGUMENTS];
	uint8_t nr_registers;
	int8_t dwarf[ARCH_MAX_REGISTERS]; /* by bit: the DWARF number, or ARCH_NONE */
};

extern const struct arch_abi arch_x86_64, arch_i386, arch_arm64, arch_arm, arch_riscv64, arch_mips;

/* The ABI of a kernel with this uname machine, or NULL. */
const struct arch_abi *arch_find(const char *machine);
/* The ABI of programs with this e_machine, or NULL. */
const struct arch_abi *arch_of_elf(unsigned int machine);
/* The running kernel's ABI, which is wider than mote's own on a 32-bit root file system. */
const struct arch_abi *arch_kernel(void);

/* The ABI of a task under @kernel, given the abi word in front of its sampled registers. */
static inline const struct arch_abi *arch_of_task(const struct arch_abi *kernel, uint64_t abi)
{
	const uint64_t abi_32 = 1;

	return abi == abi_32 && kernel->compat ? kernel->compat : kernel;
}

/* Where register @bit is among the words that were sampled with @mask, or ARCH_NONE. */
int arch_register_index(uint64_t mask, int bit);

/*
 * The bits of a user code pointer that are its address: no signature and no Thumb bit. The kernel
 * maps the vDSO near the top of the address space, so a task's @last_code byte shows its width.
 */
static inline uint64_t arch_code_mask(const struct arch_abi *abi, uint64_t last_code)
{
	int unused = abi->signs_pointers && last_code ? __builtin_clzll(last_code) : 0;

	return UINT64_MAX >> unused & ~(uint64_t)abi->mode_bits;
}

/* Raw events with consecutive numbers. */
struct arch_events {
	uint64_t first;
	const char *names; /* with spaces between; NULL ends a list of these */
};

/* The events that the architecture defines and this processor's PMU can be asked for. */
const struct arch_events *arch_events(void);
/* Whether the PMU of this sysfs name sits in the cores, as opposed to a cache or a bus. */
bool arch_is_core_pmu(const char *name);

/*
 * Adds @data to the raw CRC-32C @state, inverting neither before nor after. Returns false, and
 * does nothing, if this processor has no instruction for it.
 */
bool arch_crc32c(uint32_t *state, const void *data, size_t size);

#define ARCH_LINE_SIZE 64

/*
 * Lowers @nr to the number of lines at the start of @a and @b that are equal. Returns false, and
 * does nothing, if this processor has no vector instructions for it.
 */
bool arch_same_lines(size_t *nr, const void *a, const void *b);

/* For arch/ itself: the widest ABI of the family that this program was built for. */
extern const struct arch_abi *const arch_widest;
