/* SPDX-License-Identifier: MIT */
/*
 * The names of system calls and of their errors. One table serves a family's 64-bit and 32-bit
 * ABIs. The host links every table, and a device its own. scripts/syscall-tables makes the data.
 */
#pragma once

#include "arch/arch.h"

/* The most calls in a table. */
#define SYSCALLS_MAX 511
#define SYSCALL_NONE (-1)

struct syscall_table {
	const char *names; /* in alphabetical order, each with its NUL */
	const uint16_t (*numbers)[2];
	uint16_t nr_calls;
	/* Only a sample with a register tells its task's ABI. This one costs least to store. */
	int8_t steady_register;
};

/* The table for a kernel of this ABI: an empty one if there is none, or @kernel is NULL. */
const struct syscall_table *syscall_table(const struct arch_abi *kernel);

/* The number that call @index of @table has in one ABI, or SYSCALL_NONE. */
int32_t syscall_number_at(const struct syscall_table *table, unsigned int index, bool is_32_bit);
/* The number of the call @name in @abi, such as arch_kernel(), or SYSCALL_NONE. */
int32_t syscall_number(const struct arch_abi *abi, const char *name);

/*
 * The name of a positive errno under @kernel, which may be NULL, without its E; or NULL. It knows
 * the kernel's ERESTART codes.
 */
const char *errno_name(const struct arch_abi *kernel, unsigned int error);
