// SPDX-License-Identifier: MIT
/*
 * Says when a task enters and leaves a sleep.
 *
 *	mote trace -e clock_nanosleep -e ./sleep.bpf.o sleep 1
 */
#include "emit_text.h"

SEC("tracepoint/syscalls/sys_enter_clock_nanosleep")
int enter_sleep(void *context)
{
	char text[] = "going to sleep";

	emit(context, text, sizeof(text));
	return KEEP_HIT;
}

SEC("tracepoint/syscalls/sys_exit_clock_nanosleep")
int leave_sleep(void *context)
{
	char text[] = "awake again";

	emit(context, text, sizeof(text));
	return KEEP_HIT;
}
