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
static int allocate(const struct medium *medium, u64 from)
{
	u8 zeros[FILE_WRITE_UNIT] = {};
	int error = fallocate(medium->fd, 0, 0, (off_t)medium->size) ? -errno : 0;

	if (error != -EOPNOTSUPP)
		return error;
	error = 0;
	for (u64 at = ALIGN_UP(from, sizeof(zeros)); at < medium->size && !error;
	     at += sizeof(zeros))
		error = medium->write(medium, at, zeros, sizeof(zeros));
	return error;
}

int ring_sync_folder(const char *path)
{
	const char *slash = strrchr(path, '/');
	int fd = file_open(O_RDONLY, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
	int error;

	/* A folder may be unreadable, or on a file system that cannot sync one. */
	if (fd < 0)
		return 0;
	error = fsync(fd) && errno != EINVAL && errno != EINTR ? -errno : 0;
	close(fd);
	return error;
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
	block_header_swap(&label.header);
	error = ftruncate(medium->fd, 0) ? -errno : medium->write(medium, 0, &label, sizeof(label));
	if (!error)
		error = medium->sync(medium);
	if (!error)
		error = allocate(medium, FILE_WRITE_UNIT);
	if (!error)
		error = ring_sync_folder(medium->name);
	if (error)
		return fail(-error,
			    "cannot make the ring '%s': %m\nfree some space, or lower --size",
			    medium->name);
	ring_resume(ring, medium, FILE_WRITE_UNIT);
	return 0;
}

int ring_restore_size(struct medium *medium, u64 size)
{
	u64 found = medium->size;
	int error;

	say("the ring '%s' has been cut to %llu bytes; giving it %llu again", medium->name, found,
	    size);
	medium->size = size;
	error = allocate(medium, found);
	return error ? fail(-error, "cannot grow '%s': %m\nfree some space", medium->name) : 0;
}

/* Whether its last block lacks an end. If padding follows, it is only its size that is wrong. */
static bool ends_within_block(const struct medium *medium)
{
	struct block_header header;
	u8 end[BLOCK_MAX];

	if (medium->read(medium, medium->size - sizeof(end), end, sizeof(end)))
		return false;
	for (size_t at = 0; at + sizeof(header) <= sizeof(end); at++)
		if (block_check(end + at, sizeof(end) - at, &header) == -EAGAIN)
			return end[sizeof(end) - 1] || end[sizeof(end) - 2];
	return false;
}

bool ring_starts_with_hole(const struct medium *medium)
{
	u8 start[2 * BLOCK_MAX];

	return medium_is_blank(medium, 0, start, sizeof(start));
}

int ring_open_file(struct ring *ring, struct medium *medium, u64 size, u32 *recording)
{
	struct ring_state state;
	bool hole;
	int error;

	ring_scan(medium, &state);
	ring->found = state;
	if (state.is_too_new)
		return ring_refuse_too_new(medium);
	if (state.has_tiers && (state.is_ring || !IS_ENABLED(CONFIG_RING_TIERS)))
		return IS_ENABLED(CONFIG_RING_TIERS) && medium->size < state.tiered_size ?
			       ring_restore_size(medium, state.tiered_size) :
			       0;
	if (medium->size && !state.is_ring)
		return fail(EEXIST,
			    "'%s' is not empty and not a ring\nremove it, or record elsewhere",
			    medium->name);
	*recording = state.newest.recording + 1;
	size -= size % FILE_WRITE_UNIT;
	if (!state.newest.recording) {
		ring->found = (struct ring_state){};
		medium->size = size;
		return make(ring, medium);
	}

	/* A ring does not record its size, so only these signs set a truncated one apart. */
	hole = IS_ENABLED(CONFIG_RING_RECOVERY) && ring_starts_with_hole(medium);
	if (medium->size < size &&
	    (hole || medium->size < RING_SIZE_MIN || medium->size % FILE_WRITE_UNIT ||
	     (IS_ENABLED(CONFIG_RING_RECOVERY) && ends_within_block(medium)))) {
		error = hole ? ring_label(ring, medium) : 0;
		error = error ?: ring_restore_size(medium, size);
		if (error)
			return error;
		if (hole)
			state.end = FILE_WRITE_UNIT;
	}
	medium->size -= medium->size % FILE_WRITE_UNIT;
	ring_resume(ring, medium, min(state.end, medium->size));
	return 0;
}
