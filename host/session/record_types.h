/* SPDX-License-Identifier: MIT */
/*
 * The one table of record types: what each is called, what its body holds, and how a replay acts
 * on it. To support a new type is to add a row.
 */
#pragma once

#include "host/session/session.h"

/* Which of script's --show-...-events options shows a type. */
enum record_family {
	FAMILY_OTHER,
	FAMILY_TASK,
	FAMILY_MMAP,
	FAMILY_SWITCH,
	FAMILY_NAMESPACE,
	FAMILY_CGROUP,
	FAMILY_BPF,
	FAMILY_TEXT_POKE,
	FAMILY_AUX,
	FAMILY_THROTTLE,
	FAMILY_ROUND,
	NR_FAMILIES,
};

struct record_kind {
	const char *name; /* "PERF_RECORD_COMM", "MOTE_MARK" */
	/*
	 * The fixed fields of the body, as "name:Fn " each: n bytes, shown in decimal (F is u or d)
	 * or hex (x), as bytes (b) or not at all (-). "name:s " is a string, and comes last.
	 */
	const char *fields;
	enum record_family family;
	/* Both are optional, and get only records that have all those fields. */
	void (*act)(struct session *session, const struct record *record);
	void (*describe_rest)(struct session *session, const struct record *record, GString *text);
};

/* Never NULL: a type that is not known has no fields. */
const struct record_kind *record_kind(u32 type);

/* Brings the session's tasks, mappings and other tables up to date with @record. */
void sideband_act(struct session *session, const struct record *record);
/* Appends " name=value" for each field of its body. */
void sideband_describe(struct session *session, const struct record *record, GString *text);

/* Appends two hex digits for each byte. */
void append_hex(GString *text, const u8 *bytes, size_t size);
