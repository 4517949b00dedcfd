// SPDX-License-Identifier: MIT
#include "drivers/kernel/proc/meminfo.h"

#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/sysfs/cpus.h"

/* A run may have both perf's buffers and ftrace's, and together they still leave over half. */
#define SHARE 4

static int find_available(void *kib, const char *line)
{
	return scan_literal(&line, "MemAvailable:") && scan_number(&line, 10, kib);
}

int meminfo_fit_buffers(u32 size, bool chosen)
{
	u32 fitting = 2 * getpagesize(), nr_cpus = 0;
	char cpus[CPU_LIST_MAX];
	u64 available, limit;

	if (file_each_line(find_available, &available, "/proc/meminfo") <= 0 ||
	    cpus_read_present(cpus) < 0)
		return (int)size;
	for_each_cpu(cpu, cpus)
		nr_cpus++;
	limit = available * (KIB / SHARE);
	if (size <= fitting || (u64)size * nr_cpus <= limit)
		return (int)size;
	while ((u64)fitting * 2 * nr_cpus <= limit)
		fitting *= 2;
	say("a buffer of %uK for each CPU takes over a quarter of the %lluK of available memory\n"
	    "%s -m %uK",
	    size / KIB, available, chosen ? "give at most" : "going on with", fitting / KIB);
	return chosen ? -ENOMEM : (int)fitting;
}
