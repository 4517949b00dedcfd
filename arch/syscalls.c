// SPDX-License-Identifier: MIT
#include <elf.h>
#include <string.h>

#include "arch/families.h"
#include "arch/syscalls.h"

/* Numbers are small, but for Arm's private ones from 0xf0000: those are kept from 0xf000. */
#define PACK(number)   ((number) - ((number) < 0xf0000 ? 0 : 0xf0000 - 0xf000))
#define UNPACK(packed) ((packed) < 0xf000 ? (packed) : (packed) + (0xf0000 - 0xf000))
#define NONE	       0xefff

#define X86_CS	  10
#define ARM64_X28 28

#define ERESTARTSYS 512
#define MIPS_EDQUOT 1133

/* clang-format off */
#define SYSCALL(name, wide, narrow) #name "\0"
static const char x86_names[] =
#include "arch/x86/syscalls.def"
	;
static const char arm_names[] =
#include "arch/arm/syscalls.def"
	;
static const char riscv_names[] =
#include "arch/riscv/syscalls.def"
	;
static const char mips_names[] =
#include "arch/mips/syscalls.def"
	;
#undef SYSCALL

#define SYSCALL(name, wide, narrow) { PACK(wide), PACK(narrow) },
static const uint16_t x86_numbers[][2] = {
#include "arch/x86/syscalls.def"
};
static const uint16_t arm_numbers[][2] = {
#include "arch/arm/syscalls.def"
};
static const uint16_t riscv_numbers[][2] = {
#include "arch/riscv/syscalls.def"
};
static const uint16_t mips_numbers[][2] = {
#include "arch/mips/syscalls.def"
};

#define ERRNO(name) #name "\0"
static const char errno_names[] =
#include "arch/errnos.def"
	;
static const char mips_errno_names[] =
#include "arch/mips/errnos.def"
	;
/* clang-format on */

/* These stay inside the kernel, so its headers lack them; but a tracer sees them. */
static const char restart_names[] = "RESTARTSYS\0RESTARTNOINTR\0RESTARTNOHAND\0NOIOCTLCMD\0"
				    "RESTART_RESTARTBLOCK\0";

#define COUNT(numbers) (sizeof(numbers) / sizeof((numbers)[0]))

_Static_assert(COUNT(x86_numbers) <= SYSCALLS_MAX && COUNT(arm_numbers) <= SYSCALLS_MAX &&
		       COUNT(riscv_numbers) <= SYSCALLS_MAX && COUNT(mips_numbers) <= SYSCALLS_MAX,
	       "raise SYSCALLS_MAX");

const struct syscall_table *syscall_table(const struct arch_abi *kernel)
{
	static const struct syscall_table x86 = { x86_names, x86_numbers, COUNT(x86_numbers),
						  X86_CS };
	static const struct syscall_table arm = { arm_names, arm_numbers, COUNT(arm_numbers),
						  ARM64_X28 };
	static const struct syscall_table riscv = { riscv_names, riscv_numbers,
						    COUNT(riscv_numbers), ARCH_NONE };
	static const struct syscall_table o32 = { mips_names, mips_numbers, COUNT(mips_numbers),
						  ARCH_NONE };
	static const struct syscall_table empty;
	unsigned int machine = kernel ? kernel->elf_machine : EM_NONE;

	if (HAS_X86 && (machine == EM_X86_64 || machine == EM_386))
		return &x86;
	if (is_arm(kernel))
		return &arm;
	if (is_mips(kernel))
		return &o32;
	return HAS_RISCV && machine == EM_RISCV ? &riscv : &empty;
}

int32_t syscall_number_at(const struct syscall_table *table, unsigned int index, bool is_32_bit)
{
	uint16_t packed = table->numbers[index][is_32_bit];

	return packed == NONE ? SYSCALL_NONE : UNPACK(packed);
}

int32_t syscall_number(const struct arch_abi *abi, const char *name)
{
	const struct syscall_table *table = syscall_table(abi);
	const char *known = table->names;

	for (unsigned int i = 0; i < table->nr_calls; i++, known += strlen(known) + 1)
		if (!strcmp(known, name))
			return syscall_number_at(table, i, abi->word_size == sizeof(uint32_t));
	return SYSCALL_NONE;
}

static const char *nth_name(const char *names, size_t size, unsigned int n)
{
	const char *last = names + size - 1;

	for (; n && names < last; n--)
		names += strlen(names) + 1;
	return *names ? names : NULL;
}

const char *errno_name(const struct arch_abi *kernel, unsigned int error)
{
	if (is_mips(kernel) && error == MIPS_EDQUOT)
		return "DQUOT";
	if (is_mips(kernel) && error < ERESTARTSYS)
		return nth_name(mips_errno_names, sizeof(mips_errno_names), error - 1);
	if (error >= ERESTARTSYS)
		return nth_name(restart_names, sizeof(restart_names), error - ERESTARTSYS);
	return nth_name(errno_names, sizeof(errno_names), error - 1);
}
