// SPDX-License-Identifier: MIT
#include "drivers/kernel/proc/build_id.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "drivers/kernel/file.h"

/* Linkers put the headers and the notes first. This is as far as the kernel looks, too. */
#define HEAD_SIZE (4 * KIB)

union head {
	u8 bytes[HEAD_SIZE];
	Elf32_Ehdr narrow;
	Elf64_Ehdr wide;
};

static bool find_in_notes(const u8 *notes, size_t size, union file_id *id)
{
	while (size >= sizeof(Elf32_Nhdr)) {
		Elf32_Nhdr note;
		size_t name_size, whole;

		memcpy(&note, notes, sizeof(note));
		name_size = ALIGN_UP(min(note.n_namesz, HEAD_SIZE), 4);
		whole = sizeof(note) + name_size + ALIGN_UP(min(note.n_descsz, HEAD_SIZE), 4);
		if (whole > size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof("GNU") &&
		    !memcmp(notes + sizeof(note), "GNU", sizeof("GNU")) && note.n_descsz) {
			*id = (union file_id){ 0 };
			id->build_id_size = min(note.n_descsz, BUILD_ID_MAX);
			memcpy(id->build_id, notes + sizeof(note) + name_size, id->build_id_size);
			return true;
		}
		notes += whole;
		size -= whole;
	}
	return false;
}

static bool find_in_elf(const union head *head, size_t size, union file_id *id)
{
	bool wide = head->bytes[EI_CLASS] == ELFCLASS64;
	size_t at = wide ? head->wide.e_phoff : head->narrow.e_phoff;
	size_t step = wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
	unsigned int count = wide ? head->wide.e_phnum : head->narrow.e_phnum;

	if (memcmp(head->bytes, ELFMAG, SELFMAG) != 0 || at % sizeof(u32))
		return false;
	for (; count && at < size && step <= size - at; count--, at += step) {
		/* p_type, p_offset and p_filesz; of the wide form, the low halves are enough. */
		const u32 *words = (const u32 *)(head->bytes + at);
		size_t offset = words[wide ? 2 : 1], length = words[wide ? 8 : 4];

		if (words[0] == PT_NOTE && offset < size &&
		    find_in_notes(head->bytes + offset, min(length, size - offset), id))
			return true;
	}
	return false;
}

static size_t read_head(int fd, union head *head)
{
	ssize_t size = read(fd, head, sizeof(*head));

	close(fd);
	return max(size, 0);
}

bool build_id_of_notes(int fd, union file_id *id)
{
	union head head;

	return fd >= 0 && find_in_notes(head.bytes, read_head(fd, &head), id);
}

static int open_mapped_file(const struct mmap2_body *body, const char *path)
{
	const int flags = O_RDONLY | O_NONBLOCK;
	struct stat status;
	int fd;

	/* Only root can use map_files, but it reaches deleted files and other mount namespaces. */
	fd = file_open(flags, "/proc/%u/map_files/%llx-%llx", body->tid, body->start,
		       body->start + body->length);
	if (fd < 0)
		fd = file_open(flags, "%s", path);
	if (fd >= 0 && (fstat(fd, &status) || status.st_ino != body->file.inode)) {
		close(fd);
		return -ESTALE;
	}
	return fd;
}

bool build_id_of_mapping(const struct mmap2_body *body, const char *path, union file_id *id)
{
	union head head;
	size_t size;
	int fd;

	/* Opening a device could have effects of its own. */
	if (!body->file.inode || !strncmp(path, "/dev/", strlen("/dev/")))
		return false;
	fd = open_mapped_file(body, path);
	size = fd < 0 ? 0 : read_head(fd, &head);
	return size >= sizeof(Elf64_Ehdr) && find_in_elf(&head, size, id);
}
