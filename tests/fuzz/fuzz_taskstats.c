// SPDX-License-Identifier: MIT
/* Messages of taskstats, whose size and layout change with the kernel. */
#include <stdlib.h>

#include "drivers/kernel/taskstats.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct thread_exit thread;

	if (!taskstats_parse((struct bytes){ data, size }, &thread) &&
	    thread.exit.comm[COMM_SIZE - 1])
		abort();
	return 0;
}
