/* SPDX-License-Identifier: MIT */
/* The functions that code each part of a record. */
#pragma once

#include "core/codec/model.h"

/* Bytes of no known shape. */
void code_text(struct codec *c, u8 *text, u32 size);
/* A word of a name, by its letters. */
u64 code_letters(struct codec *c, u64 word);
/* Words in either order that are likely to recur together, perhaps under @key. Returns a hash. */
u32 code_words(struct codec *c, u32 key, u8 *name, u32 size, bool is_big);

/* The same for a string. */
static ALWAYS_INLINE u32 code_name(struct codec *c, u32 key, u8 *name, u32 size)
{
	return code_words(c, key, name, size, false);
}

/* The size of @bytes, which depends on @key. Returns their place. */
void *code_size(struct codec *c, u32 key, struct bytes *bytes);

void code_head(struct codec *c, struct record *record);
/* A pid in the body of a record. @field is a hash of where. */
u32 code_pid(struct codec *c, u32 field, u32 pid);
void code_period(struct codec *c, struct sample *sample);
/* The time of a sample that comes at a steady rate. */
void code_periodic_time(struct codec *c, struct sample *sample);
/* The time of any other record, whose distance from the one before depends on @key. */
void code_time(struct codec *c, struct sample *sample, u32 key);
void code_sample(struct codec *c, struct record *record);
/* How many sections a chain has; 0 if it is not a row of them, as the kernel makes. */
u32 code_nr_sections(struct codec *c, const struct words *chain, bool in_kernel);
void code_sections(struct codec *c, struct words *chain, u32 nr, bool in_kernel);
void code_odd_chain(struct codec *c, struct words *chain);
void code_extended(struct codec *c, struct record *record);
void code_regs(struct codec *c, u64 *abi, struct words *regs, u32 nr);
void code_stack(struct codec *c, struct sample *sample);
/* Codes the sample's time too, since the payload helps to predict it. */
void code_payload(struct codec *c, struct record *record);
void code_body(struct codec *c, struct record *record);
