// SPDX-License-Identifier: MIT
/* A sample's fields, each after those that help to predict it. */
#include "core/codec/model.h"
#include "core/record/fields.h"

#define USUAL_FIELDS                                                                     \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |  \
	 PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

static void code_ip(struct codec *c, struct record *record, u64 leaf)
{
	u64 ip = record->sample.ip;

	if (leaf && code_flag(c, THEN(CTX_IP), ip == leaf))
		ip = leaf;
	else if (record->layout->sample_type & PERF_SAMPLE_RAW)
		ip = code_keyed(c, CASE(CTX_IP, 1), c->event, ip);
	else
		ip = code_leaf(c, record->misc & PERF_RECORD_MISC_CPUMODE_MASK, 0, ip);
	STORE(c, record->sample.ip, c->ip = ip);
}

void code_sample(struct codec *c, struct record *record)
{
	const struct layout *layout = record->layout;
	struct sample *sample = &record->sample;
	u32 fields = layout->sample_type;
	u64 leaf = 0;

	c->ip = 0;
	code_beat(c, record);
	if (HAS_RARE_FIELDS && fields & PERF_SAMPLE_RAW)
		code_payload(c, record);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		leaf = code_chain(c, &sample->chain, record->misc);
	if (fields & PERF_SAMPLE_IP)
		code_ip(c, record, leaf);
	if (HAS_RARE_FIELDS && fields & PERF_SAMPLE_REGS_USER)
		code_regs(c, CTX_USER_REGS, &sample->user_abi, &sample->user_regs,
			  layout->nr_user_regs);
	if (HAS_RARE_FIELDS && fields & PERF_SAMPLE_STACK_USER)
		code_stack(c, sample);
	if (HAS_RARE_FIELDS && fields & ~USUAL_FIELDS)
		code_extended(c, record);
	if (code_flag(c, CTX_BODY, record->body.size))
		code_body(c, record);
}
