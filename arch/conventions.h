/* SPDX-License-Identifier: MIT */
/* How compilers call and make frames, for the host's unwinder where code has no tables. */
#pragma once

#include "arch/arch.h"
#include "arch/calls.h"

/* As the place of a return address: a leaf has left it in the link register. */
#define ARCH_IN_LR INT8_MAX

#define ARCH_MAX_FRAME_RECORDS 5

/* What a frame pointer leads to. Places are in words from where it points. */
struct arch_frame_record {
	int8_t pointer; /* the register's bit */
	int8_t saved_pointer, return_address;
	int8_t end; /* the caller's stack pointer is here, or with a link register perhaps higher */
};

struct arch_convention {
	const struct arch_abi *abi;
	call_target_fn *call_target;
	int8_t other_fp; /* the frame pointer of code whose address has a mode bit */
	uint8_t nr_records;
	struct arch_frame_record records[ARCH_MAX_FRAME_RECORDS];
};

/* Every ABI has one. */
const struct arch_convention *arch_convention(const struct arch_abi *abi);
