/* SPDX-License-Identifier: MIT */
/*
 * The names of the numbers and flags that system calls take. Most are the same everywhere, and an
 * architecture lists only the sets in which it differs.
 */
#pragma once

#include "arch/arch.h"

/* A set names either values or bits. */
enum constant_set {
	NO_CONSTANTS,
	ACCESS_FLAGS,
	ACCESS_NONE,
	AT_ACCESS_FLAGS,
	AT_FLAGS_OF_PATH,
	CLOCK_IDS,
	CLONE_FLAGS,
	DESCRIPTOR_FLAGS,
	EPOLL_OPERATIONS,
	FCNTL_COMMANDS,
	FUTEX_FLAGS,
	FUTEX_OPERATIONS,
	MAP_FLAGS,
	MAP_TYPES,
	MESSAGE_FLAGS,
	MOUNT_FLAGS,
	OPEN_FLAGS,
	OPEN_MODES,
	PROTECTION_FLAGS,
	PROTECTION_NONE,
	SEEK_ORIGINS,
	SIGNALS,
	SIGNAL_MASK_OPERATIONS,
	SOCKET_CALLS,
	SOCKET_FAMILIES,
	SOCKET_FLAGS,
	SOCKET_TYPES,
	WAIT_FLAGS,
	NR_CONSTANT_SETS,
};

/*
 * A set's names under @kernel, which may be NULL: their common prefix, then each name after a
 * space. They count up from 0, or from the last number among them: "SIG 1 HUP INT".
 */
const char *arch_constants(const struct arch_abi *kernel, enum constant_set set);
