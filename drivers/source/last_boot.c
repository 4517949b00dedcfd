// SPDX-License-Identifier: MIT
#include "drivers/source/last_boot.h"

#define FIRST_PAUSE  NSEC_PER_SEC
#define LOOKING_TIME (200 * NSEC_PER_SEC)

bool last_boot_look_is_due(struct loop *loop, u64 *due_at)
{
	u64 now = loop->woken_at, age = now - loop->started;
	bool is_due = now >= *due_at;

	if (is_due)
		*due_at = age < LOOKING_TIME ? now + age + FIRST_PAUSE : NEVER;
	if (*due_at != NEVER)
		loop_wake_within(loop, *due_at - now);
	return is_due;
}
