/* SPDX-License-Identifier: MIT */
/* Where the messages of core/lib/message.h go. A process has one such place. */
#pragma once

#include "core/lib/message.h"

struct messages {
	const char *program;
	int fd; /* standard error, or the kernel log in a daemon */
	bool verbose;
	const char *where; /* if set, the place in a file that messages are about */
};

extern struct messages messages;
