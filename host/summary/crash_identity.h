/* SPDX-License-Identifier: MIT */
/* What a finding says of a crash, and what makes two crashes the same one. */
#pragma once

#include "host/crash/crash_stack.h"

/* All is printable and interned. */
struct crash_identity {
	const char *key, *text;
	const char *stack; /* a line for each frame, innermost first */
	const char *process, *thread, *signal;
	u32 pid;
};

struct crash_identity crash_identify(struct session *session, const struct crash *crash);
