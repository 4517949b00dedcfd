/* SPDX-License-Identifier: MIT */
/* The kernel's last lines in an earlier boot, from the files of pstore that a recording carries. */
#pragma once

#include "host/session/session.h"

/* A compressed file is read up to this size. */
#define DUMP_SIZE_MAX MIB

#define DUMP_PANIC_PREFIX "Kernel panic - not syncing: "

struct dump_line {
	u64 time;	  /* since its boot began, or 0 if the kernel prints no times */
	const char *text; /* printable and interned */
};

enum dump_verdict {
	DUMP_UNREADABLE,
	DUMP_NO_VERDICT, /* a console, or a restart, that names no cause */
	DUMP_WATCHDOG,
	DUMP_PANIC,
};

struct kernel_dump {
	const char *name;	 /* of the file with its last lines; printable and interned */
	const char *fingerprint; /* interned; the same in every boot that finds it */
	u64 date;		 /* of the file */
	u64 time;		 /* of its last line */
	enum dump_verdict verdict;
	const char *reason; /* what follows DUMP_PANIC_PREFIX, or NULL */
	GArray *lines;	    /* of struct dump_line, oldest first */
};

/* An array of struct kernel_dump, which frees them with it. Those of several parts are joined. */
GArray *kernel_dumps_of(GHashTable *files);
