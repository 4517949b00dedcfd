/* SPDX-License-Identifier: MIT */
/* A NOTE_CRASH, checked and taken apart. It points into the record. */
#pragma once

#include "host/session/session.h"
#include "core/crash/crash.h"
#include "core/record/note.h"

struct crash {
	u64 kind, number;
	const struct crash_head *head;
	const struct crash_word *words;
	const struct crash_map *maps[CRASH_MAPS_MAX];
	const char *process, *thread;  /* printable and interned */
	const struct arch_abi *kernel; /* which numbers the signals, or NULL */
};

/* False if @record is no crash, or not a sound one. */
bool crash_read(struct crash *crash, const struct session *session, const struct record *record);

/* What the task had in that register or at that place of its stack. */
u64 crash_word_value(const struct crash *crash, const struct crash_word *word);

#define for_each_crash_word(word, crash, wanted)                      \
	for (const struct crash_word *word = (crash)->words;          \
	     word < (crash)->words + (crash)->head->nr_words; word++) \
		if (word->role == (wanted))
