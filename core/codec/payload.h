/* SPDX-License-Identifier: MIT */
/* What the fields of one RAW payload tell each other, between payload.c and calls.c. */
#pragma once

#include "core/codec/model.h"

struct payload {
	u8 *at;
	u32 size;
	u32 tail;	   /* where the bytes begin that no field has covered yet */
	u64 time;	   /* the sample's, once it has been coded */
	u32 topic;	   /* a hash of the event and its ROLE_TOPIC field, or of its last pid */
	u32 pid;	   /* the last one in it */
	u32 digest;	   /* a hash of its fields so far */
	struct call *call; /* of a function graph's entry or exit */
};

/* A field with one of the function graph's roles. */
u64 code_call_field(struct codec *c, struct payload *payload, enum role role, u64 value);
