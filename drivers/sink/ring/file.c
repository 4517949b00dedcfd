/* SPDX-License-Identifier: MIT */
/* Making and reopening a ring in a regular file. */
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/kernel/file.h"
#include "drivers/sink/ring/ring.h"

/* JFFS2 and UBIFS have no fallocate(). */
static int allocate(struct ring *ring, const struct medium *medium)
{
	int error = fallocate(medium->fd, 0, 0, (off_t)medium->size) ? -errno : 0;

	if (error != -EOPNOTSUPP)
		return error;
	error = 0;
	memset(ring->pending, 0, FILE_WRITE_UNIT);
	for (u64 at = FILE_WRITE_UNIT; at < medium->size && !error; at += FILE_WRITE_UNIT)
		error = medium->write(medium, at, ring->pending, FILE_WRITE_UNIT);
	return error;
}

/* Syncing a file does not promise that its name is on the disk. */
static void sync_folder(const char *path)
{
	const char *slash = strrchr(path, '/');
	int fd = file_open(O_RDONLY, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

/*
 * The label is durable before the file grows. So wherever this is interrupted, the file is empty
 * or a ring with no recording, and the next start makes it again.
 */
static int make(struct ring *ring, const struct medium *medium)
{
	struct block label = {};
	int error;

	/* FAT has no modes, and may say so. musl's wrapper would add a fallback for O_PATH. */
	syscall(SYS_fchmod, medium->fd, S_IRUSR | S_IWUSR);
	ring_make_label(&label);
	error = ftruncate(medium->fd, 0) ? -errno : medium->write(medium, 0, &label, sizeof(label));
	if (!error)
		error = medium->sync(medium);
	if (!error)
		error = allocate(ring, medium);
	if (error)
		return fail(-error,
			    "cannot make the ring '%s': %m\nfree some space, or lower --size",
			    medium->name);
	sync_folder(medium->name);
	ring_resume(ring, medium, FILE_WRITE_UNIT);
	return 0;
}

int ring_open_file(struct ring *ring, struct medium *medium, u64 size, u32 *recording)
{
	struct ring_state state;

	ring_survey(medium, &state);
	if (medium->size &&
	    (!state.is_ring || (state.newest.recording && medium->size < RING_SIZE_MIN)))
		return fail(EEXIST,
			    "'%s' is not empty and not a ring\nremove it, or record elsewhere",
			    medium->name);
	*recording = state.newest.recording + 1;
	if (state.newest.recording)
		size = medium->size;
	medium->size = size - size % FILE_WRITE_UNIT;
	if (!state.newest.recording)
		return make(ring, medium);

	ring_resume(ring, medium, min(state.end, medium->size));
	return 0;
}
