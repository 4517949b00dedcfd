// SPDX-License-Identifier: MIT
#include "cmd/common/late_mount.h"

#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "drivers/kernel/file.h"
#include "drivers/plan.h"
#include "os/clock.h"

#define PATIENCE_MINUTES 5

static const char *mount_point;

int late_mount_set(const char *folder)
{
	if (*folder != '/' || strlen(folder) > PATH_LIMIT / 2)
		return misuse("bad value '%s'\ngive a full path of at most %d bytes, such as /data",
			      folder, PATH_LIMIT / 2);
	mount_point = folder;
	return 0;
}

int late_mount_check(const char *output)
{
	if (mount_point && *output != '/')
		return misuse("the output '%s' may be opened long after the start\n"
			      "with wait-for-mount, give its full path",
			      output);
	return 0;
}

bool late_mount_is_set(void)
{
	return mount_point;
}

/* The root is its own parent, and may be read-only at first like any other. */
static bool is_mounted(void)
{
	struct stat folder, parent;
	BUF(path, PATH_LIMIT);

	buf_puts(&path, plan.is_init ? SYSTEM_ROOT : "");
	buf_puts(&path, mount_point);
	if (stat(path.text, &folder) || access(path.text, W_OK))
		return false;
	buf_puts(&path, "/..");
	return !strcmp(mount_point, "/") ||
	       (!stat(path.text, &parent) && parent.st_dev != folder.st_dev);
}

int late_mount_poll(bool must)
{
	static u64 give_up_at;
	u64 now = clock_read(CLOCK_MONOTONIC);

	if (!mount_point || is_mounted())
		return 1;
	if (!give_up_at) {
		give_up_at = now + PATIENCE_MINUTES * 60 * NSEC_PER_SEC;
		say("recording into RAM until %s is mounted, for up to %d minutes", mount_point,
		    PATIENCE_MINUTES);
	}
	if (!must && now < give_up_at)
		return 0;
	return fail(ENODEV,
		    "no writable file system came to %s, so nothing was stored\n"
		    "mount one there, or remove wait-for-mount",
		    mount_point);
}
