/* SPDX-License-Identifier: MIT */
/*
 * What the fields of one RAW payload tell each other, between raw_payload.c and function_graph.c.
 */
#pragma once

#include "core/codec/value.h"

struct payload {
	u8 *at;
	u32 size;
	u32 tail;	   /* where the bytes begin that no field has covered yet */
	u32 pid;	   /* the last one in it */
	u32 digest;	   /* a hash of its fields so far */
	struct call *call; /* of a function graph's entry or exit */
};

/* A field with one of the function graph's roles. */
u64 code_call_field(struct codec *c, struct payload *payload, enum role role, u64 value);
