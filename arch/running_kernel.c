// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/personality.h>
#include <sys/utsname.h>

#include "arch/arch.h"

const struct arch_abi *arch_kernel(void)
{
	static const struct arch_abi *kernel;
	struct utsname system;
	int persona;

	if (sizeof(long) == arch_widest->word_size || !arch_widest->compat)
		return arch_widest;
	if (kernel)
		return kernel;

	/* Under the linux32 personality a 64-bit kernel poses as a 32-bit one. */
	persona = personality(PER_LINUX);
	uname(&system);
	personality(persona);
	kernel = strcmp(system.machine, arch_widest->name) ? arch_widest->compat : arch_widest;
	return kernel;
}
