// SPDX-License-Identifier: MIT
#include "drivers/kernel/pstore.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"

/* A dump's first line is such as "Panic#2 Part1". Each further part holds older lines. */
#define HEADING_SIZE 32
#define MAX_PARTS    8
/* The parts are written in turn, so a later one may have a later date. */
#define SECONDS_PER_PART 10
#define ARCHIVE_DEPTH	 2

struct walk {
	struct pstore_list *list;
	const char *folder;
	struct pstore_file *below; /* the folder in it whose name comes last */
};

int pstore_mount(void)
{
	if (!mount("pstore", PSTORE_MOUNT, "pstore", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL))
		return 0;
	return errno == EBUSY ? 0 : -errno;
}

/* Returns 0 for an oops and a shutdown, which do not tell of a bad end. */
static u64 part_of_dump(const char *path)
{
	char heading[HEADING_SIZE];
	const char *at = heading;
	u64 count, part;

	file_read(heading, sizeof(heading), "%s", path);
	if (!scan_literal(&at, "Panic#") && !scan_literal(&at, "Emergency#"))
		return 0;
	if (!scan_number(&at, 10, &count) || !scan_literal(&at, " Part") ||
	    !scan_number(&at, 10, &part))
		return 0;
	return part <= MAX_PARTS ? part : 0;
}

static void insert(struct pstore_list *list, struct pstore_file file)
{
	for (unsigned int i = 0; i < list->count; i++) {
		struct pstore_file other = list->files[i];

		if (file.rank > other.rank) {
			list->files[i] = file;
			file = other;
		}
	}
	if (list->count < PSTORE_MAX_FILES)
		list->files[list->count++] = file;
}

/* Returns whether it is worth copying. */
static bool classify(struct pstore_file *file, const char *name)
{
	u64 part;

	if (scan_literal(&name, "console-")) {
		file->kind = PSTORE_CONSOLE;
		file->rank = INT64_MAX;
		return true;
	}
	if (!scan_literal(&name, "dmesg-"))
		return false;
	file->kind = strstr(name, ".enc.z") ? PSTORE_COMPRESSED : PSTORE_DUMP;
	part = file->kind == PSTORE_DUMP ? part_of_dump(file->path) : 1;
	file->rank = file->date - (s64)part * SECONDS_PER_PART;
	return part;
}

static int visit(void *context, const char *name)
{
	const struct walk *walk = context;
	struct pstore_file file;
	struct buf path = buf_init(file.path, sizeof(file.path));
	struct stat status;

	buf_printf(&path, "%s/%s", walk->folder, name);
	if (buf_full(&path) || lstat(file.path, &status))
		return 0;
	file.date = status.st_mtime;
	if (S_ISREG(status.st_mode) && classify(&file, name))
		insert(walk->list, file);
	else if (S_ISDIR(status.st_mode) && strcmp(file.path, walk->below->path) > 0)
		*walk->below = file;
	return 0;
}

/* systemd puts the dumps of EFI in folders, named by date and by number. The newest is followed. */
static void list_folder(struct pstore_list *list, const char *path)
{
	struct pstore_file folders[ARCHIVE_DEPTH + 1];

	for (struct pstore_file *below = folders; below <= folders + ARCHIVE_DEPTH; below++) {
		below->path[0] = '\0';
		file_each_entry(visit, &(struct walk){ list, path, below }, "%s", path);
		if (!below->path[0])
			break;
		path = below->path;
	}
}

/* In this order, a file that is being moved is seen at least once. */
void pstore_list(struct pstore_list *list)
{
	list->count = 0;
	pstore_mount();
	list_folder(list, PSTORE_MOUNT);
	list_folder(list, PSTORE_ARCHIVE);
}

/* What is left out of a text is whole lines. */
static size_t copy_open_file(const struct pstore_file *file, int fd, char *to, size_t room)
{
	size_t most = file->kind == PSTORE_CONSOLE ? PSTORE_TAIL / 2 : PSTORE_TAIL;
	off_t size = lseek(fd, 0, SEEK_END);
	char *tail = to, *newline;
	size_t tail_size, broken;

	if (size <= (off_t)most || file->kind == PSTORE_COMPRESSED)
		return size <= (off_t)room && pread(fd, to, size, 0) == size ? size : 0;
	if (room < most || pread(fd, to, HEADING_SIZE, 0) != HEADING_SIZE)
		return 0;
	newline = memchr(to, '\n', HEADING_SIZE);
	if (file->kind == PSTORE_DUMP && newline)
		tail = newline + 1;
	tail_size = to + most - tail;
	if (pread(fd, tail, tail_size, size - (off_t)tail_size) != (ssize_t)tail_size)
		return 0;
	newline = memchr(tail, '\n', tail_size);
	broken = newline ? newline + 1 - tail : 0;
	memmove(tail, tail + broken, tail_size - broken);
	return most - broken;
}

size_t pstore_copy(const struct pstore_file *file, char *to, size_t room)
{
	int fd = file_open(O_RDONLY, "%s", file->path);
	size_t size;

	if (fd < 0)
		return 0;
	size = copy_open_file(file, fd, to, room);
	close(fd);
	return size;
}
