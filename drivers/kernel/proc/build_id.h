/* SPDX-License-Identifier: MIT */
/* GNU build ids, of running programs and of the kernel. Each leaves @id alone if it finds none. */
#pragma once

#include "core/record/abi.h"

/* From a file of bare ELF notes, as sysfs has them. Closes @fd, which may be an error. */
bool build_id_of_notes(int fd, union file_id *id);
/* Of the file behind a mapping, if it is still the very file: @body names its inode. */
bool build_id_of_mapping(const struct mmap2_body *body, const char *path, union file_id *id);
/* Opens that file, on the same terms. Returns a descriptor, or a negative errno, silently. */
int mapped_file_open(const struct mmap2_body *body, const char *path);
