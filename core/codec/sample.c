// SPDX-License-Identifier: MIT
/* A sample's fields. What is nearly always guessed right comes first, in the streak of the head. */
#include "core/codec/parts.h"
#include "core/codec/value.h"
#include "core/record/fields.h"

#define COMMON_FIELDS (BASIC_FIELDS | PERF_SAMPLE_RAW)

static NOINLINE void code_rare_fields(struct codec *c, struct record *record)
{
	struct sample *sample = &record->sample;

	c->ip = c->fields & PERF_SAMPLE_IP ? sample->ip : 0;
	c->thread->leaf = mix64(0, c->ip >> 8);
	if (c->fields & PERF_SAMPLE_REGS_USER)
		code_regs(c, &sample->user_abi, &sample->user_regs, record->layout->nr_user_regs);
	if (c->fields & PERF_SAMPLE_STACK_USER)
		code_stack(c, sample);
	if (c->fields & ~(COMMON_FIELDS | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER))
		code_extended(c, record);
}

/* A tracepoint is mostly hit in one place. */
static HOT_INLINE void code_site(struct codec *c, u64 *ip)
{
	u64 *last = &c->event_state->ip;

	if (!code_guess(c, *ip == *last))
		*last = code_address(c, true, *ip);
	STORE(c, *ip, *last);
}

void code_sample(struct codec *c, struct record *record)
{
	struct sample *sample = &record->sample;
	u32 fields = c->fields;
	bool in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	bool has_body = !code_guess(c, !record->body.size);
	u32 nr_sections = fields & PERF_SAMPLE_CALLCHAIN ?
				  code_nr_sections(c, &sample->chain, in_kernel) :
				  0;
	bool needs_ip = fields & PERF_SAMPLE_IP;
	bool ip_is_leaf = needs_ip && nr_sections &&
			  code_guess(c, !decoding(&c->rc) && sample->ip == sample->chain.at[1]);

	if (fields & PERF_SAMPLE_PERIOD)
		code_period(c, sample);
	if (HAS_RARE_FIELDS && fields & PERF_SAMPLE_RAW) {
		if (needs_ip && !ip_is_leaf)
			code_site(c, &sample->ip);
		code_payload(c, record);
	} else {
		if (fields & PERF_SAMPLE_TIME)
			code_periodic_time(c, sample);
		if (needs_ip && !ip_is_leaf)
			STORE(c, sample->ip, code_address(c, in_kernel, sample->ip));
	}

	if (nr_sections)
		code_sections(c, &sample->chain, nr_sections, in_kernel);
	else if (fields & PERF_SAMPLE_CALLCHAIN)
		code_odd_chain(c, &sample->chain);
	if (ip_is_leaf)
		STORE(c, sample->ip, sample->chain.at[1]);
	if (HAS_RARE_FIELDS && fields & ~COMMON_FIELDS)
		code_rare_fields(c, record);
	if (has_body)
		code_body(c, record);
}
