/* SPDX-License-Identifier: MIT */
/* What an event has to say, as text that is safe on a terminal. */
#pragma once

#include "arch/arch.h"
#include "core/event/event.h"
#include "core/lib/buf.h"
#include "core/tracepoint/tracepoint.h"

#define ERRNO_MAX 4095

/* How a number is shown. The letters are stored in recordings, in the signatures of calls. */
enum number_style {
	STYLE_INT = 'i', /* its low 32 bits, signed */
	STYLE_SIGNED = 'd',
	STYLE_UNSIGNED = 'u', /* in hex if it looks like a kernel address */
	STYLE_HEX = 'x',
	STYLE_OCTAL = 'o',
};

/* Goes by the field's type and name, since the device does not interpret print formats. */
enum number_style field_style(const struct tracepoint_field *field);
void text_number(struct buf *line, enum number_style style, u64 value);

/*
 * Adds the name of @event and what @sample holds: a tracepoint's fields, a probe's arguments or
 * result, a BPF program's output, or else the address. @kernel may be NULL.
 */
void text_event(struct buf *line, const struct event *event, const struct record *sample,
		const struct arch_abi *kernel);

/* Only what follows the name, if it is a probe or has RAW data. Returns whether it is. */
bool text_payload(struct buf *line, const struct event *event, const struct record *sample,
		  const struct arch_abi *kernel);

/* The mask of REGS_INTR that marks an event as a probe on a function's entry or on its return. */
u64 probe_registers(const struct arch_abi *kernel, bool is_return);
