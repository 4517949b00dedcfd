/* SPDX-License-Identifier: MIT */
/*
 * pstore's pmsg: a ring that the kernel keeps in RAM, and shows as a file after the next boot.
 * The kernel does the wrapping, so this end is a stream with a ring's short segments.
 */
#include <fcntl.h>
#include <sys/mount.h>
#include <unistd.h>

#include "core/block/port.h"
#include "core/lib/clock.h"
#include "core/lib/message.h"
#include "drivers/kernel/file.h"
#include "drivers/sink/ring/copy.h"
#include "drivers/sink/ring/ring.h"
#include "drivers/sink/sinks.h"
#include "drivers/sink/stream.h"

#define SIZE_PARAMETER "/sys/module/ramoops/parameters/pmsg_size"
#define PSTORE_MOUNT   "/sys/fs/pstore"
#define SURVIVOR       PSTORE_MOUNT "/pmsg-ramoops-0"

/* The uptime, in steps of 17 ms, keeps one boot's recordings in a ring's order for a year. */
#define UPTIME_SHIFT 24

/* The survivor is left in place unless all of it is safe elsewhere. */
static int save_survivor(const char *path)
{
	struct medium medium;
	int error;

	/* Early in a boot it may not be mounted yet. If it is, this gives EBUSY. */
	if (path && access(SURVIVOR, F_OK) && mount("pstore", PSTORE_MOUNT, "pstore", 0, NULL) &&
	    errno != EBUSY)
		say("cannot mount " PSTORE_MOUNT ", so there may be a recording left unsaved");
	if (access(SURVIVOR, F_OK))
		return 0;
	if (!path) {
		say(SURVIVOR " is from before the reset, and the next one will replace it\n"
			     "copy it, or add --save RING");
		return 0;
	}
	error = medium_open(&medium, SURVIVOR, O_RDONLY, 0);
	if (error)
		return error;
	error = ring_save(&medium, path);
	medium_close(&medium);
	if (error > 0)
		unlink(SURVIVOR);
	return min(error, 0);
}

static int pmsg_open(const struct sink_settings *settings, struct sink_traits *traits)
{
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
		error = save_survivor(settings->save);
	if (error)
		return error;

	stream_start(fd, settings->path, traits);
	ring_describe(size, traits);
	traits->recording = clock_read(CLOCK_BOOTTIME) >> UPTIME_SHIFT | RECORDING_UNCOUNTED;
	traits->flush_time = RAM_FLUSH_TIME;
	return 0;
}

const struct sink pmsg_sink = {
	.open = pmsg_open,
	.write = stream_write,
	.flush = stream_flush,
	.close = stream_stop,
};
