// SPDX-License-Identifier: MIT
#include "core/probe/x86_length.h"

#define ESCAPE	     0x0f
#define OPERAND_SIZE 0x66
#define ADDRESS_SIZE 0x67
#define REX_W	     0x08
#define VEX2	     0xc5
#define VEX3	     0xc4
#define EVEX	     0x62
#define XOP	     0x8f

/*
 * What follows each opcode, a row for each high digit:
 *
 *   .  nothing               m  ModRM                        p  it is a prefix
 *   b  1 byte                B  ModRM and 1 byte             t  as B for TEST, else m
 *   z  2 or 4 bytes          Z  ModRM and 2 or 4 bytes       T  as Z for TEST, else m
 *   w  2 bytes               v  2, 4 or 8 bytes              a  an address
 *   e  3 bytes               f  a far pointer                ?  not known
 */
/* clang-format off */
static const char plain_opcodes[] =
	"mmmmbz..mmmmbz.?" "mmmmbz..mmmmbz.." "mmmmbzp.mmmmbzp." "mmmmbzp.mmmmbzp."
	"................" "................" "..mmppppzZbB...." "bbbbbbbbbbbbbbbb"
	"BZBBmmmmmmmmmmmm" "..........f....." "aaaa....bz......" "bbbbbbbbvvvvvvvv"
	"BBw.mmBZe.w..b.." "mmmmbb..mmmmmmmm" "bbbbbbbbzzfb...." "p.pp..tT......mm";
static const char escaped_opcodes[] =
	"mmmm?.....?.?m.B" "mmmmmmmmmmmmmmmm" "mmmm????mmmmmmmm" "......?.????????"
	"mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
	"zzzzzzzzzzzzzzzz" "mmmmmmmmmmmmmmmm" "...mBm??...mBmmm" "mmmmmmmmmmBmmmmm"
	"mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
/* clang-format on */

enum map {
	MAP_0F = 1,
	MAP_0F38,
	MAP_0F3A,
};

static char form_in_map(unsigned int map, const u8 **at)
{
	u8 opcode = *(*at)++;

	if (map == MAP_0F)
		return escaped_opcodes[opcode];
	if (map == MAP_0F38)
		return 'm';
	return map == MAP_0F3A ? 'B' : '?';
}

static char take_opcode(const u8 **at, bool is_64_bit)
{
	u8 first = *(*at)++, second = **at;

	if (first == ESCAPE && (second == 0x38 || second == 0x3a)) {
		++*at;
		return form_in_map(second == 0x38 ? MAP_0F38 : MAP_0F3A, at);
	}
	if (first == ESCAPE)
		return form_in_map(MAP_0F, at);
	if (first == XOP && second & 0x38)
		return '?';
	/* In 32-bit code these are other instructions, unless the ModRM would name a register. */
	if ((first != VEX2 && first != VEX3 && first != EVEX) || (!is_64_bit && second < 0xc0))
		return plain_opcodes[first];
	*at += first == VEX2 ? 1 : first == VEX3 ? 2 : 3;
	return form_in_map(first == VEX2 ? MAP_0F : second & 7, at);
}

/* With the SIB byte and the displacement. */
static unsigned int modrm_length(const u8 *at, unsigned int address_size)
{
	unsigned int mod = at[0] >> 6, rm = at[0] & 7;
	bool has_sib = rm == 4 && address_size > 2;
	bool is_absolute = address_size > 2 ? (has_sib ? at[1] & 7 : rm) == 5 : rm == 6;

	if (mod == 3)
		return 1;
	return 1 + has_sib + (mod == 1 ? 1 : mod || is_absolute ? min(address_size, 4) : 0);
}

unsigned int x86_length(const u8 code[X86_WINDOW], bool is_64_bit)
{
	unsigned int operand_size = 4, address_size = is_64_bit ? 8 : 4, length;
	const u8 *at = code;
	char form;

	for (; plain_opcodes[*at] == 'p' && at < code + X86_LENGTH_MAX; at++) {
		if (*at == OPERAND_SIZE)
			operand_size = 2;
		if (*at == ADDRESS_SIZE)
			address_size = is_64_bit ? 4 : 2;
	}
	if (is_64_bit && *at >> 4 == 4 && *at++ & REX_W)
		operand_size = 8;
	form = take_opcode(&at, is_64_bit);
	if (form == 't' || form == 'T')
		form = (char)(*at & 0x30 ? 'm' : form == 't' ? 'B' : 'Z');
	length = at - code;
	if (strchr("mBZ", form))
		length += modrm_length(at, address_size);
	length += form == 'b' || form == 'B' ? 1 :
		  form == 'w' || form == 'f' ? 2 :
		  form == 'e'		     ? 3 :
					       0;
	if (strchr("zZf", form))
		length += min(operand_size, 4);
	length += form == 'v' ? operand_size : form == 'a' ? address_size : 0;
	return form == '?' || form == 'p' || length > X86_LENGTH_MAX ? 0 : length;
}
