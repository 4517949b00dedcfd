/* SPDX-License-Identifier: MIT */
/*
 * pstore: what the kernel has kept of earlier boots, as files. systemd-pstore moves them to its
 * archive early in a boot, so both places are read. Nothing here changes or deletes a file.
 */
#pragma once

#include "core/lib/types.h"

#define PSTORE_MOUNT "/sys/fs/pstore"
/* Through process 1, as a recorder that was started ahead of init has a root of its own. */
#define PSTORE_ARCHIVE "/proc/1/root/var/lib/systemd/pstore"

/* Of the kernel's log, only this much of the end is copied; of the console, half of it. */
#define PSTORE_TAIL	 (8 * KIB)
#define PSTORE_PATH_SIZE 160
#define PSTORE_MAX_FILES 32

struct pstore_file {
	char path[PSTORE_PATH_SIZE];
	s64 date; /* in seconds, by the clock of the boot that wrote it */
	s64 rank; /* the higher, the more it is wanted */
	enum {
		PSTORE_DUMP,	   /* the kernel's log at a panic or an emergency restart */
		PSTORE_COMPRESSED, /* a dump that this kernel could not decompress */
		PSTORE_CONSOLE,
	} kind;
};

/* The console, and then the newest dumps. A dump may be several files. */
struct pstore_list {
	struct pstore_file files[PSTORE_MAX_FILES];
	unsigned int count;
};

/* Returns 0 if it is mounted by now, or a silent error. */
int pstore_mount(void);
/* This may be slow: the archive is on storage. */
void pstore_list(struct pstore_list *list);
/*
 * Copies the end of the text, after a dump's heading; of a compressed file, all. Returns the size,
 * or 0 if the file is gone or there is no room.
 */
size_t pstore_copy(const struct pstore_file *file, char *to, size_t room);
