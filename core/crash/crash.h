/* SPDX-License-Identifier: MIT */
/*
 * A crash as it is recorded. The data of a NOTE_CRASH is a head, its words and then its maps, and
 * needs no other record. A word can only be a place in code or in the stack, so nothing else that
 * a program held has a way into it. Places do not change with ASLR, so a repeat codes small.
 */
#pragma once

#include "core/record/abi.h"

#define CRASH_STACK_MAX	  (256 * KIB) /* how far above the stack pointer words are looked for */
#define CRASH_WORDS_MAX	  512
#define CRASH_CALLERS_MAX 6
#define CRASH_MAPS_MAX	  32
#define CRASH_PATH_MAX	  224
#define CRASH_VDSO_MAX	  (16 * KIB)
#define CRASH_ANCESTORS	  16

/* How the reason of a crash's NOTE_TRIGGER starts. */
#define CRASH_TRIGGER "crash "

enum {
	CRASH_OVERFLOW = 1 << 0,  /* the fault was just past the end of the stack */
	CRASH_STACK_CUT = 1 << 1, /* the stack goes on past stack_size */
};

struct crash_head {
	u32 pid, tid;
	u64 ip, sp;
	u64 address; /* si_addr if code is above 0, else si_pid */
	s32 code;    /* si_code */
	u32 stack_size;
	u8 signal, word_size, flags, reserved;
	u16 nr_words, nr_maps;
	char process[COMM_SIZE], thread[COMM_SIZE];
};

enum crash_role {
	CRASH_REGISTER, /* its slot is the register's bit */
	CRASH_STACK,	/* its slot counts words from the stack pointer */
	CRASH_CALLER,	/* a return address, as the device guessed them, innermost first */
};

/* As a word's map: its offset is signed, and from the stack pointer. */
#define CRASH_IN_STACK 0xff

struct crash_word {
	u32 offset; /* from the start of its map */
	u16 slot;
	u8 map, role;
};

struct crash_map {
	u64 start, length, offset;
	union file_id id; /* a build id, which may be empty */
	char path[];	  /* padded with zeros to 8 bytes */
};

/* What the core-dump handler sends to a recorder: the note, and after that the vDSO if needed. */
struct crash_report {
	u32 note_size, vdso_size;
	u32 ancestors[CRASH_ANCESTORS]; /* the process itself first; 0 past the last */
	u64 kind, number;		/* the note starts here */
	struct crash_head head;
	struct crash_word words[CRASH_WORDS_MAX + CRASH_CALLERS_MAX];
	u8 room[CRASH_MAPS_MAX * (sizeof(struct crash_map) + CRASH_PATH_MAX) + CRASH_VDSO_MAX];
};

static inline u8 *crash_report_vdso(struct crash_report *report)
{
	return (u8 *)report + offsetof(struct crash_report, kind) + report->note_size;
}

static inline u64 crash_report_size(const struct crash_report *report)
{
	return (u64)offsetof(struct crash_report, kind) + report->note_size + report->vdso_size;
}
