/* SPDX-License-Identifier: MIT */
/*
 * pstore's pmsg: a ring that the kernel keeps in RAM, and shows as a file after the next boot.
 * The kernel does the wrapping, so this end is a stream with a ring's short segments.
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/pstore.h"
#include "drivers/sink/ring/ring_copy.h"
#include "drivers/sink/ring/ring.h"
#include "drivers/sink/sinks.h"
#include "os/clock.h"
#include "os/port.h"

#define SIZE_PARAMETER "/sys/module/ramoops/parameters/pmsg_size"
#define SURVIVOR       PSTORE_MOUNT "/pmsg-ramoops-0"
#define ARCHIVED       PSTORE_ARCHIVE "/pmsg-ramoops-0"

/* The uptime, in steps of 17 ms, keeps one boot's recordings in a ring's order for a year. */
#define UPTIME_SHIFT 24

static const char *find_survivor(void)
{
	if (!access(SURVIVOR, F_OK))
		return SURVIVOR;
	return access(ARCHIVED, F_OK) ? NULL : ARCHIVED;
}

/* The survivor is left in place unless all of it is safe elsewhere. */
static int save_survivor(struct ring_sink *scratch, const char *path)
{
	struct medium medium;
	const char *survivor;
	int error;

	/* Early in a boot it may not be mounted yet. */
	if (path && access(SURVIVOR, F_OK) && pstore_mount() && access(ARCHIVED, F_OK))
		say("cannot mount " PSTORE_MOUNT ", so there may be a recording left unsaved");
	survivor = find_survivor();
	if (!survivor)
		return 0;
	if (!path) {
		say("%s is from before the reset, and the next one will replace it\n"
		    "copy it, or add --save RING",
		    survivor);
		return 0;
	}
	error = medium_open(&medium, survivor, O_RDONLY, 0);
	if (error)
		return error;
	error = ring_save(scratch, &medium, path);
	medium_close(&medium);
	/* The archive is not mote's to empty, but the next start must not save it again. */
	if (error > 0) {
		unlink(SURVIVOR);
		rename(ARCHIVED, ARCHIVED ".saved");
	}
	return min(error, 0);
}

int pmsg_open(union sink_storage *storage, const struct sink_settings *settings)
{
	struct sink_traits *traits = &storage->stream.sink.traits;
	s64 size;
	int fd, error;

	if (file_read_number(&size, SIZE_PARAMETER) || access(settings->path, F_OK))
		return fail(ENODEV,
			    "there is no '%s'\n"
			    "it takes CONFIG_PSTORE_PMSG, and ramoops with a pmsg_size",
			    settings->path);
	if (size < RING_SIZE_MIN)
		return fail(ENOSPC,
			    "'%s' holds only %lld bytes\nraise ramoops.pmsg_size to %u or more",
			    settings->path, size, RING_SIZE_MIN);
	fd = link_open(settings->path, O_WRONLY);
	if (fd < 0)
		return fd;
	error = medium_lock(fd, settings->path);
	if (!error)
		error = save_survivor(&storage->ring, settings->save);
	if (error)
		return error;

	stream_start(&storage->stream, fd, settings->path);
	ring_describe(size, traits);
	traits->recording = clock_read(CLOCK_BOOTTIME) >> UPTIME_SHIFT | RECORDING_UNCOUNTED;
	traits->flush_time = RAM_FLUSH_TIME;
	pace_start(&storage->stream.pace, traits, settings->max_write_rate);
	return 0;
}
