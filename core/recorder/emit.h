/* SPDX-License-Identifier: MIT */
/* The records that mote makes up for one recorder's segment. They take the loop's time. */
#pragma once

#include "core/recorder/recorder.h"

/* The info key of a sentence that the user should see. */
#define WARNING_INFO "notice"

void emit_note(struct recorder *recorder, enum note_type type, u64 a, u64 b, const void *data,
	       size_t size);
/* @size is a multiple of 8. */
void emit_sideband(struct recorder *recorder, u32 type, u16 misc, const void *body, size_t size);
/* A piece of any size of a NOTE_FILE that has @total bytes. */
void emit_file(struct recorder *recorder, const char *name, u64 offset, u64 total, const void *data,
	       size_t size);
/* Lines of "key=value", as NOTE_INFO. */
void emit_info(struct recorder *recorder, const char *format, ...) PRINTF(2, 3);
/* Describes @event, unless the segment has it. */
void emit_event(struct recorder *recorder, const struct event *event);
