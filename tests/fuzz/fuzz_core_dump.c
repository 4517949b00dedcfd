// SPDX-License-Identifier: MIT
/* The start of a core dump, of a process that any user may have shaped; and the calls in its code.
 */
#include <assert.h>
#include <glib.h>

#include "core/crash/elf_core.h"

/* The handler is given whole pieces, or nothing. */
static u8 *piece_at(const u8 *data, size_t size, size_t at)
{
	u8 *piece = g_malloc0(ELF_CORE_PIECE);

	if (at < size)
		memcpy(piece, data + at, min(size - at, ELF_CORE_PIECE));
	return piece;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autofree u8 *header = piece_at(data, size, 0), *notes = NULL;
	struct crash_head head = {};
	struct elf_core core = {};

	if (!elf_core_read_header(&core, arch_dumps, header))
		return 0;
	notes = piece_at(data, size, core.notes_at);
	if (!elf_core_read_notes(&core, &head, notes))
		return 0;
	assert(head.signal && !head.process[COMM_SIZE - 1]);
	assert(head.word_size == sizeof(u64) || (head.ip | head.sp | head.address) <= UINT32_MAX);
	core.arch->call_target(head.address, head.ip);
	return 0;
}
