// SPDX-License-Identifier: MIT
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/sysfs/cpus.h"

int cpus_next(const char *list, unsigned int cpu)
{
	u32 first, last, next = UINT32_MAX;

	/* What the user types need not be in order. */
	while (scan_range(&list, &first, &last))
		if (last >= cpu)
			next = min(next, max(first, cpu));
	return next > INT32_MAX ? -1 : (int)next;
}

bool cpus_contain(const char *list, unsigned int cpu)
{
	return !list || cpus_next(list, cpu) == (int)cpu;
}

int cpus_read_present(char list[CPU_LIST_MAX])
{
	return file_read(list, CPU_LIST_MAX, "/sys/devices/system/cpu/present");
}
