// SPDX-License-Identifier: MIT
#include <string.h>

#include "arch/arch.h"

static const struct arch_abi *const all[] = {
	&arch_x86_64, &arch_i386, &arch_arm64, &arch_arm, &arch_riscv64, &arch_mips, NULL,
};

static bool has_name(const struct arch_abi *abi, const char *machine)
{
	for (const char *name = abi->other_names; *name; name = strchr(name, ' ') + 1)
		if (!strncmp(machine, name, strcspn(name, " ")))
			return true;
	return !strcmp(machine, abi->name);
}

const struct arch_abi *arch_find(const char *machine)
{
	const struct arch_abi *const *abi = all;

	while (*abi && !has_name(*abi, machine))
		abi++;
	return *abi;
}

const struct arch_abi *arch_of_elf(unsigned int machine)
{
	const struct arch_abi *const *abi = all;

	while (*abi && (*abi)->elf_machine != machine)
		abi++;
	return *abi;
}

int arch_register_index(uint64_t mask, int bit)
{
	int index = 0;

	if (bit == ARCH_NONE || !(mask >> bit & 1))
		return ARCH_NONE;
	for (mask &= (1ull << bit) - 1; mask; mask &= mask - 1)
		index++;
	return index;
}
