/* SPDX-License-Identifier: MIT */
/*
 * What others do to a ring file while it is written: delete it, rename it, put another in its
 * place, or truncate it, as logrotate does. No write fails for any of these.
 */
#pragma once

#include <limits.h>

#include "drivers/sink/ring/medium.h"

enum file_change {
	FILE_UNCHANGED,
	FILE_TRUNCATED,
	FILE_DELETED,
	FILE_REPLACED, /* the name is another file's, or this file has another name */
};

struct ring_watch {
	char path[PATH_MAX]; /* absolute, as a daemon leaves its working folder; or empty */
};

void ring_watch_start(struct ring_watch *watch, const char *path);
/* Only with @by_name does it look the path up, which finds the last two changes. */
enum file_change ring_watch_check(const struct ring_watch *watch, const struct medium *medium,
				  bool by_name);
const char *file_change_name(enum file_change change);
/*
 * Makes @medium the file that has the path now, creating it if need be. Returns 1 if that holds all
 * that the old file did, 0 if not, or a reported error, which leaves @medium as it was.
 */
int ring_watch_follow(const struct ring_watch *watch, struct medium *medium,
		      enum file_change change);
