/* SPDX-License-Identifier: MIT */
/*
 * One ELF file on the host, of any architecture. It stays mapped once open, and holds no
 * descriptor. Addresses are the file's own, as it was linked.
 */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>
#include <glib.h>

#include "core/record/record.h"

struct binary {
	Elf *elf;
	char *path;
	const char *build_id; /* in hex and interned, or NULL */
	u16 machine;	      /* EM_ */
	u8 word_size;
	bool is_big_endian;
	bool has_code;	 /* it is not a file of debug data alone */
	bool has_symtab; /* it is not stripped */
	bool has_dwarf;
	bool has_only_lines; /* of its DWARF, nothing else can be trusted */
	bool is_cut;	     /* it ends before its section headers */
	bool is_unrelocated; /* it has DWARF that means nothing as it is, as a module does */
	const char *unread;  /* why some of its debug data is not used, printable; or NULL */

	Dwarf *dwarf;	       /* use binary_dwarf() */
	Dwarf_CFI *eh_frame;   /* once the unwinder has needed it */
	struct binary *shared; /* where dwz put a part of its DWARF, or NULL; not owned */
	struct binary *inner;  /* its MiniDebugInfo, once that is open */
	GSList *buffers;       /* what libelf points into */
	s64 accounted;
};

/* Returns NULL, silently, unless @path is a regular file that holds ELF, compressed or not. */
struct binary *binary_open(const char *path);
/* The same for bytes from a recording, which it copies. Their debug data is never read. */
struct binary *binary_from_bytes(const char *name, struct bytes bytes);
void binary_close(struct binary *binary);

/*
 * Opens a file to read, unless it is a device, a FIFO or the kernel's. Returns a descriptor or -1.
 */
int open_regular(const char *path);

/* Interned hex, without the zeros that old perf pads a short id with. NULL if there is no id. */
const char *build_id_text(const u8 *id, size_t size);

/* Sets unread, unless there is a reason already: the cause, a colon and the cure. Returns false. */
bool binary_unread(struct binary *binary, const char *format, ...) PRINTF(2, 3);

/* The first section of that name, or NULL; the first segment of that type, or false. */
Elf_Scn *binary_section(const struct binary *binary, const char *name, GElf_Shdr *header);
bool binary_segment(const struct binary *binary, u32 type, GElf_Phdr *segment);

/* Without the low bit, where that marks Thumb or MIPS16 code. */
static inline u64 binary_code_address(const struct binary *binary, u64 value)
{
	return binary->machine == EM_ARM || binary->machine == EM_MIPS ? value & ~1ull : value;
}

/*
 * The functions, as a finished symtab: those of the symbol table, or else all that stripping has
 * left. A module's are at their offsets from its loaded text.
 */
GArray *binary_symbols(struct binary *binary);
/* The value of the symbol of that name, or 0. */
u64 binary_symbol_value(const struct binary *binary, const char *name);

/*
 * The address of what lies at @offset in the file as the device had it. A file of debug data has
 * lost its offsets, and needs @text_offset: that at which the device mapped the code.
 */
bool binary_address(const struct binary *binary, u64 offset, u64 text_offset, u64 *address);
/* The bytes from @address to the end of their segment; none if the file lacks them. */
struct bytes binary_bytes(const struct binary *binary, u64 address);
