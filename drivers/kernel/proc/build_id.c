// SPDX-License-Identifier: MIT
#include "drivers/kernel/proc/build_id.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/byte_order.h"
#include "core/lib/elf_image.h"
#include "drivers/kernel/file.h"

/* Linkers put the headers and the notes first. This is as far as the kernel looks, too. */
#define HEAD_SIZE (4 * KIB)

static size_t read_head(int fd, u8 head[HEAD_SIZE])
{
	ssize_t size;

	if (fd < 0)
		return 0;
	size = read(fd, head, HEAD_SIZE);
	close(fd);
	return max(size, 0);
}

static bool keep(const u8 *head, const struct elf_note *note, union file_id *id)
{
	*id = (union file_id){ 0 };
	id->build_id_size = min(note->size, BUILD_ID_MAX);
	memcpy(id->build_id, head + note->offset, id->build_id_size);
	return true;
}

bool build_id_of_notes(int fd, union file_id *id)
{
	u8 head[HEAD_SIZE];
	struct elf_image notes = { head, read_head(fd, head), .is_big_endian = CPU_IS_BIG_ENDIAN };
	struct elf_note note;

	return elf_build_id_among(&notes, 0, notes.size, &note) && keep(head, &note, id);
}

/* Opening a device could have effects of its own, so O_PATH takes a look first. */
int mapped_file_open(const struct mmap2_body *body, const char *path)
{
	struct stat status;
	int handle, fd = -ESTALE;

	if (!body->file.inode)
		return -ENOENT;
	/* Only root can use map_files, but it reaches deleted files and other mount namespaces. */
	handle = file_open(O_PATH, "/proc/%u/map_files/%llx-%llx", body->tid, body->start,
			   body->start + body->length);
	if (handle < 0)
		handle = open(path, O_PATH | O_CLOEXEC);
	if (handle < 0)
		return -ENOENT;
	if (!fstat(handle, &status) && S_ISREG(status.st_mode) && status.st_ino == body->file.inode)
		fd = file_open(O_RDONLY | O_NONBLOCK, "/proc/self/fd/%d", handle);
	close(handle);
	return fd;
}

bool build_id_of_mapping(const struct mmap2_body *body, const char *path, union file_id *id)
{
	u8 head[HEAD_SIZE];
	struct elf_image elf;
	struct elf_note note;

	return elf_image_init(&elf, head, read_head(mapped_file_open(body, path), head)) &&
	       elf_build_id(&elf, &note) && keep(head, &note, id);
}
