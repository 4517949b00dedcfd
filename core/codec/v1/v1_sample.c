// SPDX-License-Identifier: MIT
/* A sample of version 1: its call chain, and its rarer fields. */
#include "core/codec/v1/v1_model.h"

static u64 read_leaf(struct v1 *d, u32 place, u64 caller)
{
	u32 key = caller ? mix64(0, caller) : mix(d->thread->leaf, d->event);
	u64 ip = v1_address(d, &(struct v1_hint){ CASE(V1_LEAF, place), { key } }, caller);

	d->thread->leaf = ip >> 8;
	return ip;
}

/* From the root inwards, with each marker ahead of its leaf. Returns the innermost address. */
static u64 read_sections(struct v1 *d, struct words *chain, u32 mode)
{
	struct v1_hint hint = { CASE(V1_FRAME, 1), { mix(d->task, mode), mode + 1 } };
	u64 *end = d->chain + ARRAY_SIZE(d->chain), *at = end, caller = 0;
	u32 before = d->task;
	bool innermost = false;

	while (!innermost && v1_bounded(d, end - at + 2, ARRAY_SIZE(d->chain))) {
		u64 entry = v1_address(d, &hint, caller);
		u32 hash = mix64(0, entry);

		if (entry >= PERF_CONTEXT_MAX) {
			innermost = v1_flag(d, CASE(V1_CHAIN, hash + mode));
			*--at = read_leaf(d, innermost ? mode : 0, caller);
			hash = mix64(0, *at);
		}
		*--at = entry;
		caller = entry >= PERF_CONTEXT_MAX ? 0 : entry;
		hint = (struct v1_hint){ CASE(V1_FRAME, !caller), { mix(before, hash), hash } };
		before = hash;
	}
	*chain = (struct words){ at, end - at };
	d->work += (end - at) * sizeof(u64);
	return at[1];
}

static u64 read_chain(struct v1 *d, struct words *chain, u32 mode)
{
	struct bytes bytes;
	u8 *at;

	if (v1_flag(d, V1_CHAIN))
		return read_sections(d, chain, mode);
	at = v1_sized(d, V1_CHAIN, &bytes);
	v1_words(d, 0, at, bytes.size, CPU_IS_BIG_ENDIAN);
	*chain = (struct words){ (u64 *)at, bytes.size / sizeof(u64) };
	return 0;
}

static u64 *read_count(struct v1 *d, u32 context, struct words *words)
{
	words->nr = v1_bounded(d, v1_keyed(d, context, d->event), RECORD_MAX / sizeof(u64));
	return (u64 *)(words->at = v1_room(d, words->nr * sizeof(u64)));
}

static struct counter *counter_of(struct v1 *d, u32 key)
{
	return &d->state.counters[pick(key, ARRAY_SIZE(d->state.counters))];
}

static void read_counts(struct v1 *d, struct sample *sample)
{
	u32 owner = mix64(mix(d->event, d->state.cpu), d->state.id);
	u64 *at = read_count(d, V1_READ, &sample->read);

	for (u32 i = 0; i < sample->read.nr; i++) {
		struct counter *counter = counter_of(d, owner + i * HASH_FACTOR);

		at[i] = v1_delta(d, CASE(THEN(V1_READ), i * 2 + counter->steady),
				 counter_guess(counter));
		counter_follow(counter, at[i]);
	}
}

static void read_branches(struct v1 *d, struct sample *sample, const struct layout *layout)
{
	u64 *at = read_count(d, V1_BRANCH, &sample->branches), to = 0;
	u32 nr = sample->branches.nr, first = min(nr, layout->branch_hw_index), path = 0, end;

	sample->nr_branches = (nr - first) / (WORDS_PER_BRANCH + layout->branch_counters);
	end = first + sample->nr_branches * WORDS_PER_BRANCH;
	for (u64 *branch = at + end; branch > at + first;) {
		u32 from;

		branch -= WORDS_PER_BRANCH;
		branch[0] = v1_value(
			d, &(struct v1_hint){ CASE(V1_BRANCH, 1), { path, mix64(1, to) } }, to);
		from = mix64(0, branch[0]);
		branch[1] = v1_value(d, &(struct v1_hint){ CASE(V1_BRANCH, 2), { from } },
				     branch[0]);
		branch[2] = v1_value(d, &(struct v1_hint){ CASE(V1_BRANCH, 3), { from, 1 } }, 0);
		path = mix64(from, to);
		to = branch[1];
	}
	for (u32 i = 0; i < nr; i++)
		if (i < first || i >= end)
			at[i] = v1_keyed(d, CASE(V1_BRANCH, 4), i < first);
}

static void read_plain_words(struct v1 *d, struct sample *sample, u32 fields)
{
	for (const struct field *field = sample_fields; field->bits; field++) {
		u32 context = CASE(V1_WORD, bit_length(field->bits));
		struct counter *last = counter_of(d, mix(d->task, context));
		struct v1_hint hint = { context, { mix(d->task, d->thread->leaf), d->task } };

		if (field->bits & fields & PLAIN_WORDS)
			*(u64 *)((u8 *)sample + field->offset) = last->value =
				v1_value(d, &hint, last->value);
	}
}

static u64 read_ip(struct v1 *d, u32 fields, u32 mode, u64 leaf)
{
	if (leaf && v1_flag(d, THEN(V1_IP)))
		return leaf;
	return fields & PERF_SAMPLE_RAW ? v1_keyed(d, CASE(V1_IP, 1), d->event) :
					  read_leaf(d, mode, 0);
}

void v1_sample(struct v1 *d, struct record *record)
{
	const struct layout *layout = record->layout;
	struct sample *sample = &record->sample;
	u32 fields = layout->sample_type, mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	u64 leaf = 0;

	v1_periodic_time(d, record);
	if (fields & PERF_SAMPLE_RAW)
		v1_payload(d, record);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		leaf = read_chain(d, &sample->chain, mode);
	d->ip = sample->ip = fields & PERF_SAMPLE_IP ? read_ip(d, fields, mode, leaf) : 0;
	if (fields & PERF_SAMPLE_REGS_USER)
		v1_regs(d, V1_USER_REGS, &sample->user_abi, &sample->user_regs,
			layout->nr_user_regs);
	if (fields & PERF_SAMPLE_STACK_USER)
		v1_stack(d, sample);
	if (fields & PLAIN_WORDS)
		read_plain_words(d, sample, fields);
	if (fields & PERF_SAMPLE_READ)
		read_counts(d, sample);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		read_branches(d, sample, layout);
	if (fields & PERF_SAMPLE_REGS_INTR)
		v1_regs(d, V1_INTR_REGS, &sample->intr_abi, &sample->intr_regs,
			layout->nr_intr_regs);
	if (fields & PERF_SAMPLE_AUX) {
		u8 *at = v1_sized(d, d->event + 1, &sample->aux);

		v1_text(d, at, sample->aux.size);
	}
	if (v1_flag(d, V1_BODY))
		v1_body(d, record);
}
