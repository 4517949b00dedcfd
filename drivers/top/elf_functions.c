// SPDX-License-Identifier: MIT
#include "drivers/top/elf_functions.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/elf_image.h"
#include "drivers/kernel/proc/symbol_table.h"

#define WINDOW_SIZE (8 * KIB)

/* It is read and not mapped, as its owner may cut it short at any time. */
struct elf_file {
	struct elf_image image;
	int fd;
	u64 window_at;
	size_t window_size;
	u8 window[WINDOW_SIZE];
};

static const u8 *fetch(const struct elf_image *image, u64 offset, size_t size)
{
	struct elf_file *elf = container_of(image, struct elf_file, image);

	if (offset < elf->window_at || offset + size > elf->window_at + elf->window_size) {
		ssize_t got = pread(elf->fd, elf->window, sizeof(elf->window), (off_t)offset);

		elf->window_at = offset;
		elf->window_size = max(got, 0);
	}
	return size <= elf->window_size ? elf->window + (offset - elf->window_at) : NULL;
}

static u16 keep_name(struct elf_functions *functions, int fd, u64 name_at)
{
	u32 at = functions->text_used;
	char *text = functions->text + at;
	ssize_t length;

	if (at + FUNCTION_NAME_SIZE > sizeof(functions->text))
		return 0;
	length = pread(fd, text, FUNCTION_NAME_SIZE - 1, (off_t)name_at);
	if (length <= 0 || !*text)
		return 0;
	text[length] = '\0';
	functions->text_used += strlen(text) + 1;
	return at;
}

/* Of two names for one function, the first is kept. */
static void name_places(struct elf_functions *functions, const struct elf_file *elf,
			const struct elf_symbol *symbol)
{
	u64 start = elf_symbol_address(&elf->image, symbol);
	u16 kept = 0;

	for (u32 i = count_below(functions->offsets, sizeof(u64), functions->nr, start);
	     i < functions->nr && functions->offsets[i] - start < symbol->size &&
	     !functions->names[i];
	     i++) {
		kept = kept ?: keep_name(functions, elf->fd, symbol->name_at);
		if (!kept)
			return;
		functions->names[i] = kept;
	}
}

void elf_functions_find(struct elf_functions *functions, int fd)
{
	struct elf_file elf = { .image.fetch = fetch, .fd = fd };
	struct elf_symbols walk = { &elf.image };
	struct elf_symbol symbol;
	struct stat status;

	memset(functions->names, 0, functions->nr * sizeof(*functions->names));
	functions->text[0] = '\0';
	functions->text_used = 1;
	elf.image.size = fstat(fd, &status) ? 0 : min((u64)status.st_size, SIZE_MAX);
	if (!elf_image_identify(&elf.image))
		return;
	/* There are far fewer of these than symbols, and loaded segments keep their order. */
	for (u32 i = 0; i < functions->nr; i++)
		functions->offsets[i] = elf_address_of(&elf.image, functions->offsets[i], PF_X);
	for (u32 i = 0; i < ELF_SYMBOLS_MAX && elf_next_symbol(&walk, &symbol); i++)
		if (symbol.type == STT_FUNC)
			name_places(functions, &elf, &symbol);
}
