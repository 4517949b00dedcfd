// SPDX-License-Identifier: MIT
#include "host/symbols/plt_stubs.h"

#include "core/lib/byte_order.h"

#define NO_STUB ((struct plt_stub){ 0 })

/* A copy of the code at an address, with zeros past the end of its segment. */
struct code {
	u8 bytes[PLT_STUB_SIZE_MAX + sizeof(u32)];
	u64 address;
	bool is_big;
};

static u32 word(const struct code *code, unsigned int at)
{
	return load_ordered(code->bytes + at, sizeof(u32), code->is_big);
}

static u16 half(const struct code *code, unsigned int at)
{
	return load_ordered(code->bytes + at, sizeof(u16), code->is_big);
}

/* [endbr]; [bnd] jmp *SLOT; and then a push for lazy binding, or padding */
static struct plt_stub decode_x86(const struct code *code, bool is_64, u64 got)
{
	unsigned int at = (word(code, 0) | 1 << 24) == 0xfb1e0ff3 ? 4 : 0, size = 16;
	u64 base;

	at += code->bytes[at] == 0xf2;
	if (half(code, at) == 0x25ff)
		base = is_64 ? code->address + at + 6 : 0;
	else if (half(code, at) == 0xa3ff && !is_64) /* from %ebx */
		base = got;
	else
		return NO_STUB;
	if (!at && half(code, 6) == 0x9066)
		size = 8;
	else if (!at && code->bytes[6] != 0x68)
		return NO_STUB;
	if (code->address % size)
		return NO_STUB;
	return (struct plt_stub){ size, .slot = base + (s32)word(code, at + 2) };
}

/* [bti c]; adrp x16, PAGE; ldr x17, [x16, LOW]; add x16, x16, LOW; [autia1716]; br x17 */
static struct plt_stub decode_arm64(const struct code *code)
{
	unsigned int at = word(code, 0) == 0xd503245f ? 4 : 0;
	unsigned int branch = at + (word(code, at + 12) == 0xd503219f ? 16 : 12);
	u32 adrp = word(code, at), load = word(code, at + 4);
	s64 pages = (s32)(adrp << 8) >> 13;

	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211 ||
	    word(code, branch) != 0xd61f0220)
		return NO_STUB;
	pages = pages * 4 + (adrp >> 29 & 3);
	return (struct plt_stub){
		branch + 4,
		.slot = ((code->address + at) & ~0xfffull) + pages * 4096 +
			(load >> 10 & 0xfff) * 8ull,
	};
}

static u32 arm_immediate(u32 instruction)
{
	u32 value = instruction & 0xff, rotation = (instruction >> 8 & 0xf) * 2;

	return value >> rotation | value << (32 - rotation) % 32;
}

/* [bx pc, for callers in Thumb code]; add ip, pc, #N; add ip, ip, #N ...; ldr pc, [ip, #N]! */
static struct plt_stub decode_arm(const struct code *code)
{
	unsigned int at = half(code, 0) == 0x4778 ? 4 : 0;
	u32 slot = code->address + at + 8;

	/* lld, if the slot is far: ldr ip, [pc, #4]; add ip, ip, pc; ldr pc, [ip]; .word */
	if (word(code, 0) == 0xe59fc004 && word(code, 4) == 0xe08cc00f &&
	    word(code, 8) == 0xe59cf000)
		return (struct plt_stub){ 16, .slot = code->address + 12 + word(code, 12) };
	if (word(code, at) >> 12 != 0xe28fc)
		return NO_STUB;
	do {
		slot += arm_immediate(word(code, at));
		at += 4;
	} while (at < 16 && word(code, at) >> 12 == 0xe28cc);
	if (word(code, at) >> 12 != 0xe5bcf)
		return NO_STUB;
	return (struct plt_stub){ at + 4, .slot = slot + (word(code, at) & 0xfff) };
}

/* auipc t3, HIGH; lw or ld t3, LOW(t3); jalr t1, t3; nop */
static struct plt_stub decode_riscv(const struct code *code)
{
	u32 high = word(code, 0), load = word(code, 4);

	if ((high & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03 || word(code, 8) != 0xe0367)
		return NO_STUB;
	return (struct plt_stub){ 16, .slot = code->address + (s32)(high & ~0xfffu) +
					      ((s32)load >> 20) };
}

static struct plt_stub decode_mips(const struct code *code)
{
	u32 first = word(code, 0), second = word(code, 4), last = word(code, 12);

	/* lui t7, HIGH; lw t9, LOW(t7); then jr t9 and addiu t8, t7, LOW, in either order */
	if (first >> 16 == 0x3c0f && second >> 16 == 0x8df9)
		return (struct plt_stub){ 16, .slot = (first << 16) + (s16)second };
	/* MIPS16: lw v0, 12(pc); lw v1, 0(v0); move t8, v0; jr v1; move t9, v1; nop; .word */
	if (half(code, 0) == 0xb203 && half(code, 2) == 0x9a60 && half(code, 6) == 0xeb00)
		return (struct plt_stub){ 16, .slot = last };
	/* For lazy binding in PIC: lw t9, RESOLVER(gp); move t7, ra; jalr t9; li t8, SYMBOL */
	if (first == 0x8f998010 && word(code, 8) == 0x0320f809 && (last >> 16 | 0x1000) == 0x3418)
		return (struct plt_stub){ 16, .symbol = (u16)last };
	return NO_STUB;
}

static struct plt_stub decode(const struct code *code, u16 machine, u64 got)
{
	switch (machine) {
	case EM_X86_64:
	case EM_386:
		return decode_x86(code, machine == EM_X86_64, got);
	case EM_AARCH64:
		return decode_arm64(code);
	case EM_ARM:
		return decode_arm(code);
	case EM_RISCV:
		return decode_riscv(code);
	case EM_MIPS:
		return decode_mips(code);
	default:
		return NO_STUB;
	}
}

struct plt_stub plt_stub_decode(const struct binary *binary, u64 got, u64 address)
{
	struct bytes bytes = binary_bytes(binary, address);
	/* Arm's instructions are little-endian even where its data is not. */
	struct code code = { .address = address,
			     .is_big = binary->is_big_endian && binary->machine == EM_MIPS };
	struct plt_stub stub;

	if (!bytes.size)
		return NO_STUB;
	memcpy(code.bytes, bytes.at, min(bytes.size, sizeof(code.bytes)));
	stub = decode(&code, binary->machine, got);
	if (binary->word_size == sizeof(u32))
		stub.slot = (u32)stub.slot;
	return stub;
}

bool plt_is_indirect(const struct binary *binary, u32 type)
{
	static const u16 types[][2] = {
		{ EM_X86_64, R_X86_64_IRELATIVE },   { EM_386, R_386_IRELATIVE },
		{ EM_AARCH64, R_AARCH64_IRELATIVE }, { EM_ARM, R_ARM_IRELATIVE },
		{ EM_RISCV, R_RISCV_IRELATIVE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (types[i][0] == binary->machine)
			return types[i][1] == type;
	return false;
}
