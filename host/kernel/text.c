// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "host/kernel/text.h"

const char *kernel_function(struct session *session, u64 address)
{
	const struct frame *frame = session_frame(session, NULL, address);
	char number[sizeof("0xffffffffffffffff")];

	if (frame->named)
		return frame->function;
	return printable(number, snprintf(number, sizeof(number), "0x%llx", address));
}

void print_time(int width, u64 nanoseconds, u64 unit)
{
	printf(" %*.3f", width, (double)nanoseconds / (double)unit);
}

bool has_samples(const struct session *session, const char *name)
{
	for (unsigned int i = 0; i < session->nr_events; i++)
		if (session->event_samples[i] && !strcmp(session->events[i].name, name))
			return true;
	return false;
}
