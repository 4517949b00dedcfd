/* SPDX-License-Identifier: MIT */
/* The registers and the stack of a crash. */
#pragma once

#include "host/crash/crash_record.h"
#include "host/session/session.h"

struct crash_stack {
	/* Interned exact frames, as far as the host can unwind. */
	const struct stack *sure;
	/* If that ends early: the callers beyond it, as the device guessed them. */
	const struct frame *guessed[CRASH_CALLERS_MAX];
	unsigned int nr_guessed;
};

/* The ABI of the task, or NULL if the recording does not name a known one. */
const struct arch_abi *crash_abi(const struct session *session, const struct crash *crash);
/* Fills ARCH_MAX_REGISTERS @registers by bit. Those that were scrubbed are 0. */
void crash_registers(const struct crash *crash, const struct arch_abi *abi, u64 *registers);
struct crash_stack crash_unwind(struct session *session, const struct crash *crash);
