// SPDX-License-Identifier: MIT
#include "host/unwind/exidx.h"

#include <gelf.h>
#include <string.h>

#include "core/lib/byte_order.h"
#include "host/symbols/intern.h"

#define ENTRY_SIZE  8
#define CANT_UNWIND 1
#define COMPACT	    0x80000000u
#define FINISH	    0xb0
/* The first word, and as many more as one byte can count. */
#define WORDS_MAX 256

static u32 word_at(const struct binary *binary, u32 address)
{
	struct bytes bytes = binary_bytes(binary, address);

	return bytes.size < sizeof(u32) ?
		       0 :
		       load_ordered(bytes.at, sizeof(u32), binary->is_big_endian);
}

/* Follows the signed 31-bit offset at @address. */
static u32 target_of(const struct binary *binary, u32 address)
{
	return address + (u32)((s32)(word_at(binary, address) << 1) >> 1);
}

/* The address of the second word of the last entry that starts at or below @address, or 0. */
static u32 find_entry(const struct binary *binary, u32 address)
{
	GElf_Phdr table;
	u32 low = 0, high = 0;

	for (int i = 0; !high && gelf_getphdr(binary->elf, i, &table); i++)
		if (table.p_type == PT_ARM_EXIDX)
			high = table.p_filesz / ENTRY_SIZE;
	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (target_of(binary, table.p_vaddr + middle * ENTRY_SIZE) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? table.p_vaddr + low * ENTRY_SIZE - sizeof(u32) : 0;
}

struct bytes exidx_find(const struct binary *binary, u64 address)
{
	u32 at = binary && binary->machine == EM_ARM ? find_entry(binary, address) : 0;
	u32 words[WORDS_MAX], first, more = 0, skipped = 1, size;

	if (!at || word_at(binary, at) == CANT_UNWIND)
		return (struct bytes){ 0 };
	if (!(word_at(binary, at) & COMPACT))
		at = target_of(binary, at);
	first = word_at(binary, at);
	if (!(first & COMPACT)) {
		/* It points at a personality routine. Those of gcc and clang take this layout. */
		at += sizeof(u32);
		more = word_at(binary, at) >> 24;
	} else if (first >> 24 != COMPACT >> 24) {
		more = (u8)(first >> 16);
		skipped = 2;
	}
	for (u32 i = 0; i <= more; i++)
		words[i] = GUINT32_TO_BE(word_at(binary, at + i * sizeof(u32)));
	size = (more + 1) * sizeof(u32) - skipped;
	return (struct bytes){ keep((u8 *)words + skipped, size), size };
}

static u8 next_byte(struct bytes *instructions)
{
	if (!instructions->size)
		return FINISH;
	instructions->size--;
	return *instructions->at++;
}

static u32 next_uleb(struct bytes *instructions)
{
	u32 value = 0, byte = 0x80;

	for (int shift = 0; byte & 0x80 && shift < 32; shift += 7) {
		byte = next_byte(instructions);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

static bool pop(struct walker *walker, u32 mask)
{
	u64 *sp = &walker->registers[walker->abi->sp];
	u64 address = *sp;

	*sp += sizeof(u32) * __builtin_popcount(mask);
	for (; mask; mask &= mask - 1, address += sizeof(u32))
		if (!walker_read(walker, address, &walker->registers[__builtin_ctz(mask)]))
			return false;
	return true;
}

static bool run(struct walker *walker, u8 op, struct bytes *rest)
{
	u64 *sp = &walker->registers[walker->abi->sp];
	u32 mask;

	walker->failure = STACK_BAD_FRAME;
	switch (op) {
	case 0x00 ... 0x3f:
		*sp += op * 4 + 4;
		return true;
	case 0x40 ... 0x7f:
		*sp -= (op & 0x3f) * 4 + 4;
		return true;
	case 0x80 ... 0x8f: /* r4 to r15 */
		mask = (op & 0xf) << 12 | next_byte(rest) << 4;
		return mask && pop(walker, mask);
	case 0x90 ... 0x9f:
		*sp = walker->registers[op & 0xf];
		return true;
	case 0xa0 ... 0xaf: /* r4 and up, and perhaps lr */
		mask = (BIT((op & 7) + 1) - 1) << 4;
		return pop(walker, mask | (op & 8 ? BIT(walker->abi->lr) : 0));
	case 0xb1: /* r0 to r3 */
		return pop(walker, next_byte(rest) & 0xf);
	case 0xb2:
		*sp += 0x204 + 4ull * next_uleb(rest);
		return true;
	/* The rest pop floating-point registers; the older form has a word of padding. */
	case 0xb3:
	case 0xc8:
	case 0xc9:
		*sp += (next_byte(rest) & 0xf) * 8 + (op == 0xb3 ? 12 : 8);
		return true;
	case 0xb8 ... 0xbf:
	case 0xd0 ... 0xd7:
		*sp += (op & 7) * 8 + (op < 0xd0 ? 12 : 8);
		return true;
	default:
		return false;
	}
}

bool exidx_step(struct bytes instructions, struct walker *walker)
{
	const struct arch_abi *abi = walker->abi;
	u64 *ip = &walker->registers[abi->ip];

	*ip = 0;
	for (u8 op; (op = next_byte(&instructions)) != FINISH;)
		if (!run(walker, op, &instructions))
			return false;
	*ip = *ip ?: walker->registers[abi->lr];
	walker->interrupted = false;
	return true;
}
