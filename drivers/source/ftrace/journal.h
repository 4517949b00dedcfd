/* SPDX-License-Identifier: MIT */
/*
 * Changes to tracefs that can be undone, by this process or by a later one. A setting's old value
 * goes into a file before the setting changes, and undoing replays that file backwards. So a clean
 * exit, a failed set-up and the run after kill -9 all take the same way back.
 *
 * The file is locked while its run lives, which also keeps two runs off one buffer. It lies in the
 * first of /run, /dev and /tmp that can be written, and counts for one boot only.
 *
 * Settings are named from the top of tracefs. Errors are negative and silent, unless said.
 */
#pragma once

#include "core/lib/types.h"

#define SETTING_NAME_MAX  60
#define SETTING_VALUE_MAX 1024 /* of one line */

struct journal {
	const char *name; /* of its file */
	bool claimed;
	int folder, fd;
	u32 end;
};

/*
 * Locks the journal, and undoes what a killed run left in it. Returns 1 if there was some, else 0;
 * -EBUSY if its run is alive; or a reported error.
 */
int journal_claim(struct journal *journal);
/* Undoes all, reports what cannot be, and removes the file. Does nothing if it is not claimed. */
void journal_undo(struct journal *journal);

/* Notes a setting's present value, which may be a list. Returns its length. */
int journal_save(struct journal *journal, const char *name);
/* Makes a folder that undoing removes. */
int journal_mkdir(struct journal *journal, const char *name);

/* These go through the tracefs of the first claim, even once it is moved or out of reach. */
int setting_open(const char *name, int flags);
int setting_read(const char *name, char *text, size_t size);
/* An empty @value clears a list. */
int setting_write(const char *name, const char *value);
