// SPDX-License-Identifier: MIT
/*
 * mote as init= or rdinit=. Process 1 only forks the recorder and becomes the real init.
 *
 * The recorder moves into a root of its own, in its own mount namespace, with the kernel's file
 * systems. So the real init finds nothing mounted, and switch_root takes nothing away. The system's
 * files are reached through process 1's root, wherever that is by then.
 */
#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/daemon.h"
#include "cmd/common/recording.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "drivers/kernel/file.h"
#include "drivers/plan.h"
#include "drivers/sink/sinks.h"
#include "drivers/source/ftrace/ftrace.h"
#include "drivers/source/sources.h"
#include "os/clock.h"

/* How long the boot may be held up, in milliseconds. */
#define START_TIMEOUT 10000
/* How long an empty folder is taken for a mount point, from the kernel's start. */
#define MOUNT_TIME (60 * NSEC_PER_SEC)

static char **own_argv;
/* What must appear on the system: the output or, if that is in RAM, the ring to save it to. */
static char awaited[PATH_LIMIT];
static struct stat first_root;
static bool in_initramfs;

static int any_entry(void *unused, const char *name)
{
	return 1;
}

static bool awaits_mount(const char *folder, const struct stat *status)
{
	struct stat parent;
	BUF(above, PATH_LIMIT);

	buf_puts(&above, folder);
	buf_puts(&above, "/..");
	return clock_read(CLOCK_MONOTONIC) < MOUNT_TIME && !stat(above.text, &parent) &&
	       parent.st_dev == status->st_dev && !file_each_entry(any_entry, NULL, "%s", folder);
}

/* Below /dev there are other file systems too, such as /dev/shm. */
static bool is_among_devices(const char *folder, const struct stat *status)
{
	struct stat devices;

	return !strncmp(folder, SYSTEM_ROOT "/dev", strlen(SYSTEM_ROOT "/dev")) &&
	       strchr("/", folder[strlen(SYSTEM_ROOT "/dev")]) &&
	       !stat(SYSTEM_ROOT "/dev", &devices) && devices.st_dev == status->st_dev;
}

/* A folder of the initramfs is no place for a ring: it is about to be mounted over, or deleted. */
static bool sink_is_there(void)
{
	struct stat status;
	BUF(folder, PATH_LIMIT);

	/* A device that is mote's own may still need its driver. A region has no file to ask. */
	if (sink_is_ram(sink_settings.path) && !strchr(sink_settings.path, '@') &&
	    access(sink_settings.path, F_OK))
		return false;
	if (!awaited[0])
		return true;
	if (!stat(awaited, &status))
		return !access(awaited, W_OK);
	buf_add(&folder, awaited, strrchr(awaited, '/') - awaited);
	return !stat(folder.text, &status) && !access(folder.text, W_OK) &&
	       !is_among_devices(folder.text, &status) &&
	       !(in_initramfs && status.st_dev == first_root.st_dev) &&
	       !awaits_mount(folder.text, &status);
}

static int make_own_root(void)
{
	static const char mounts[][2][sizeof("devtmpfs")] = {
		{ "/proc", "proc" },
		{ "/sys", "sysfs" },
		{ "/dev", "devtmpfs" },
	};

	/* Looking up ".." at the root is the one way to step onto what is mounted over it. */
	if (unshare(CLONE_NEWNS) || mount("mote", "/", "ramfs", 0, NULL) || chroot("/..") ||
	    chdir("/"))
		return fail(errno, "cannot make a root of its own: %m");
	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++)
		if (mkdir(mounts[i][0], 0700) || mount("mote", mounts[i][0], mounts[i][1], 0, NULL))
			say("cannot mount %s: %m", mounts[i][1]);
	return 0;
}

static void await(const char **path)
{
	struct buf text = buf_init(awaited, sizeof(awaited));

	if (!*path)
		return;
	buf_puts(&text, **path == '/' ? SYSTEM_ROOT : SYSTEM_ROOT "/");
	buf_puts(&text, *path);
	*path = awaited;
}

static int prepare(void)
{
	int error = make_own_root() ?: daemon_apply_config();

	if (error)
		return error;
	/* systemd spares a process whose name starts so, when it leaves the initramfs. */
	own_argv[0][0] = '@';
	await(sink_is_ram(sink_settings.path) ? &sink_settings.save : &sink_settings.path);
	recording.sink_is_there = sink_is_there;
	plan.is_init = true;
	if (IS_ENABLED(CONFIG_FTRACE))
		ftrace_adopt_boot = true;
	if (IS_ENABLED(CONFIG_KMSG) && kmsg_mode)
		kmsg_mode = KMSG_FROM_BOOT;
	return 0;
}

static bool is_same_file(const char *path, const char *other)
{
	struct stat one, two;

	return !stat(path, &one) && !stat(other, &two) && one.st_dev == two.st_dev &&
	       one.st_ino == two.st_ino;
}

/* The last four are the kernel's own choices. */
static int become_init(char **argv)
{
	const char *self = argv[0];
	const char *candidates[] = {
		getenv("mote_init"), daemon_next_init, in_initramfs ? "/init" : NULL,
		"/sbin/init",	     "/etc/init",      "/bin/init",
		"/bin/sh",
	};

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		if (!candidates[i] || is_same_file(candidates[i], self))
			continue;
		argv[0] = (char *)candidates[i];
		execv(argv[0], argv);
		if (i < 2)
			say("cannot run %s: %m", argv[0]);
	}
	return fail(ENOENT, "found no init to hand over to\nname it with mote_init=PATH");
}

int run_as_init(char **argv)
{
	struct statfs root;

	own_argv = argv;
	stat("/", &first_root);
	in_initramfs = !statfs("/", &root) &&
		       ((u32)root.f_type == RAMFS_MAGIC || root.f_type == TMPFS_MAGIC);
	/* The kernel hands init the words of its command line that it does not know. */
	if (daemon_read_config(getenv("mote_conf") ?: DEFAULT_CONFIG) ||
	    daemon_spawn(prepare, START_TIMEOUT))
		say("booting on");
	return become_init(argv);
}
