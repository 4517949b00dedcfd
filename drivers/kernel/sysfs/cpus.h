/* SPDX-License-Identifier: MIT */
/* Lists of CPUs as the kernel writes them, "0-3,6", and which CPUs the machine has. */
#pragma once

#include "core/lib/types.h"

#define CPU_LIST_MAX 256

/* Whether @cpu is in @list. NULL stands for every CPU. */
bool cpus_contain(const char *list, unsigned int cpu);

/* Reads the list of the CPUs that exist, online or not. Returns a negative errno, silently. */
int cpus_read_present(char list[CPU_LIST_MAX]);

/* The first CPU in @list that is not below @cpu, or -1. */
int cpus_next(const char *list, unsigned int cpu);

#define for_each_cpu(cpu, list) \
	for (int cpu = cpus_next(list, 0); (cpu) >= 0; (cpu) = cpus_next(list, (cpu) + 1))
