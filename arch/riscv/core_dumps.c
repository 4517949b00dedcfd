// SPDX-License-Identifier: MIT
#include "arch/core_dumps.h"

const struct arch_dump arch_dumps[] = {
	{ &arch_riscv64, NULL, riscv_call_target, 2, 22 },
	{ NULL },
};
