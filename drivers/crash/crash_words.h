/* SPDX-License-Identifier: MIT */
/* The words of a crash: of the registers and the stack, those that point into code or the stack. */
#pragma once

#include "core/crash/call_sites.h"
#include "core/crash/elf_core.h"
#include "core/task/maps.h"
#include "drivers/crash/crash_stacks.h"

struct crashed_task {
	/* The caller sets these, and zeroes the rest. */
	struct crash_report *report; /* with the head that the dump gives */
	const struct elf_core *core;
	int memory; /* its /proc/TID/mem */
	u64 entry;  /* where its program starts */
	struct maps maps;
	map_list code; /* the highest mapping first */
	struct crash_stack_part stacks[CRASH_STACKS];

	const struct map *used[CRASH_MAPS_MAX]; /* as the words number them */
	struct call_site sites[CRASH_WORDS_MAX];
	u32 nr_sites;
};

/* Adds the words to the report, and sets the counts, the stack's size and the flags in its head. */
void crash_words_collect(struct crashed_task *task);
