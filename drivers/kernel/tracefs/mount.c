// SPDX-License-Identifier: MIT
/* Finds or mounts tracefs. */
#include <fcntl.h>
#include <sys/mount.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/kernel/permission.h"
#include "drivers/kernel/tracefs/tracefs.h"

#define OWN_PLACE     "/sys/kernel/tracing"
#define DEBUGFS_PLACE "/sys/kernel/debug/tracing"

const char *tracefs_root;

static int try_place(const char *place)
{
	int fd = file_open(O_RDONLY, "%s/events", place);

	if (fd < 0)
		return fd;
	close(fd);
	tracefs_root = place;
	return 0;
}

int tracefs_find(void)
{
	int error;

	if (tracefs_root)
		return 0;
	error = try_place(OWN_PLACE);
	if (!error || !try_place(DEBUGFS_PLACE))
		return 0;
	if (error != -ENOENT)
		return error;
	if (mount("tracefs", OWN_PLACE, "tracefs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL))
		return -errno;
	return try_place(OWN_PLACE);
}

int tracefs_require(void)
{
	int error = tracefs_find();

	if (!error)
		return 0;
	return fail(-error, "cannot read or mount tracefs at " OWN_PLACE ": %m\n%s",
		    permission_denied(error) ?
			    permission_cure("run as root, or have it mounted with your gid=") :
			    "it needs sysfs on /sys, CONFIG_FTRACE and CONFIG_EVENT_TRACING");
}
