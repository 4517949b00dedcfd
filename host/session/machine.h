/* SPDX-License-Identifier: MIT */
/*
 * For this folder alone: the device as the side-band records have described it so far. The handlers
 * that act on them get only records whose body has all its fixed fields, and its name if any.
 */
#pragma once

#include "arch/arch.h"
#include "host/session/session_replay.h"

struct machine {
	const struct arch_abi *abi; /* the kernel's, or NULL */
	struct kernel *kernel;
	struct image *vdsos[2]; /* mote's own and that of 32-bit tasks, or NULL */
	bool is_this_host;

	GHashTable *threads;	/* by tid */
	GHashTable *cgroups;	/* by id */
	GHashTable *patches;	/* by address */
	GHashTable *aux_events; /* by hardware id */
	s64 accounted;		/* the bytes of their entries */
};

/* Forgets all that a replay has learnt. */
void machine_reset(struct session *session);
void machine_free(struct session *session);
/*
 * Each tier describes only what its own samples need, and in its own time, so each has a machine.
 */
void machine_swap(struct session *session);
/* The entry under @key in a table of entries that start with one, zeroed if it is new. */
void *machine_entry(struct machine *machine, GHashTable *table, u64 key, size_t size);

void thread_free(void *entry);
/* The address space of process @pid. */
struct space **process_space(struct session *session, u32 pid);
/* The event that an AUX_OUTPUT_HW_ID gave this hardware id to, or NULL. */
const struct event *machine_aux_event(const struct machine *machine, u64 id);

struct text_poke_body {
	u64 address;
	u16 old_size, new_size;
	u8 bytes[];
};

/* NULL if the record is too short for the bytes that it announces. */
const struct text_poke_body *text_poke_of(const struct record *record);

void act_on_comm(struct session *session, const struct record *record);
void act_on_fork(struct session *session, const struct record *record);
void act_on_mmap(struct session *session, const struct record *record);
void act_on_mmap2(struct session *session, const struct record *record);
void act_on_ksymbol(struct session *session, const struct record *record);
void act_on_cgroup(struct session *session, const struct record *record);
void act_on_text_poke(struct session *session, const struct record *record);
void act_on_aux_output(struct session *session, const struct record *record);
