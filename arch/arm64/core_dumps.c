// SPDX-License-Identifier: MIT
#include "arch/core_dumps.h"

const struct arch_dump arch_dumps[] = {
	{ &arch_arm64, NULL, a64_call_target, 2, 52 },
	{ &arch_arm, NULL, a32_call_target, 2, 19 },
	{ NULL },
};
