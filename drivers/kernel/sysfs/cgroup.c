// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <string.h>

#include "core/lib/buf.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/sysfs/cgroup.h"

#define MOUNT_POINT_MAX 128

static char mount_point[MOUNT_POINT_MAX];

/* A line has the source, the mount point, the type and the options. */
static int visit_mount(void *context, const char *line)
{
	struct buf found;
	const char *path;
	size_t length;
	bool version_1;

	scan_word(&line);
	length = scan_word(&line);
	path = line - length;
	version_1 = scan_literal(&line, " cgroup ") && strstr(line, "perf_event");
	if (!version_1 && (mount_point[0] || !scan_literal(&line, " cgroup2 ")))
		return 0;
	found = buf_init(mount_point, sizeof(mount_point));
	buf_add(&found, path, length);
	return version_1;
}

static bool find_mount(void)
{
	if (!mount_point[0])
		file_each_line(visit_mount, NULL, "/proc/mounts");
	return mount_point[0];
}

int cgroup_open(const char *path)
{
	return find_mount() ? file_open(O_RDONLY | O_DIRECTORY, "%s/%s", mount_point, path) :
			      -ENODEV;
}

/* A cgroup's id is its file handle. Returns 0 for what is not a folder. */
static u64 folder_id(struct buf *path)
{
	union {
		struct file_handle handle;
		char room[sizeof(struct file_handle) + sizeof(u64)];
	} name = { .handle.handle_bytes = sizeof(u64) };
	size_t length = path->length;
	int mount_id;
	u64 id = 0;

	buf_putc(path, '/');
	if (!buf_full(path) && !name_to_handle_at(AT_FDCWD, path->text, &name.handle, &mount_id, 0))
		memcpy(&id, name.room + sizeof(struct file_handle), sizeof(id));
	buf_cut(path, length);
	return id;
}

/* Without recursion or a buffer per level: each level knows only how many entries it has passed. */
struct walk {
	struct buf path;
	unsigned int passed[CGROUP_MAX_DEPTH + 1];
	unsigned int depth, seen;
	u64 id;
};

/* Stops in the next folder that has not been passed. */
static int enter_next(void *context, const char *name)
{
	struct walk *walk = context;
	size_t length = walk->path.length;

	if (walk->seen++ < walk->passed[walk->depth])
		return 0;
	walk->passed[walk->depth]++;
	buf_putc(&walk->path, '/');
	buf_puts(&walk->path, name);
	walk->id = folder_id(&walk->path);
	if (!walk->id)
		buf_cut(&walk->path, length);
	return walk->id != 0;
}

int cgroup_each(int (*visit)(void *context, u64 id, const char *path), void *context)
{
	char storage[PATH_LIMIT];
	struct walk walk = { .path = buf_init(storage, sizeof(storage)) };
	const char *below;
	int result;

	if (!find_mount())
		return -ENODEV;
	buf_puts(&walk.path, mount_point);
	below = storage + walk.path.length;
	result = visit(context, folder_id(&walk.path), "/");
	while (!result) {
		walk.seen = 0;
		if (walk.depth < CGROUP_MAX_DEPTH &&
		    file_each_entry(enter_next, &walk, "%s", storage) > 0) {
			walk.passed[++walk.depth] = 0;
			result = visit(context, walk.id, below);
		} else if (walk.depth--) {
			buf_cut(&walk.path, strrchr(storage, '/') - storage);
		} else {
			break;
		}
	}
	return result;
}
