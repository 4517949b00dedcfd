// SPDX-License-Identifier: MIT
/* The rarer fields of a sample: counter values, branch stacks, weights and the like. */
#include "core/codec/parts.h"
#include "core/codec/value.h"
#include "core/record/fields.h"

static u64 *code_count(struct codec *c, u32 key, struct words *words)
{
	u32 nr = bounded(c, code_keyed(c, CTX_SIZE, mix(c->event, key), words->nr),
			 RECORD_MAX / sizeof(u64));
	u64 *at = field_room(c, words->at, nr * sizeof(u64));

	STORE(c, *words, ((struct words){ at, nr }));
	return at;
}

static struct counter *counter_of(struct codec *c, u32 key)
{
	return &c->model.counters[pick(key, ARRAY_SIZE(c->model.counters))];
}

static void code_read(struct codec *c, struct sample *sample)
{
	u32 owner = mix64(c->place, c->model.id);
	u64 *at = code_count(c, PERF_SAMPLE_READ, &sample->read);

	for (u32 i = 0; i < sample->read.nr; i++) {
		struct counter *counter = counter_of(c, owner + i * HASH_FACTOR);
		u32 context = NUM_READ + 2 * !counter->step + counter->steady;

		STORE(c, at[i], code_number(c, context, counter_guess(counter), at[i]));
		counter_follow(counter, at[i]);
	}
}

/* The newest branch comes first. From the oldest on, each follows from the one before. */
static void code_branches(struct codec *c, struct record *record)
{
	struct sample *sample = &record->sample;
	u64 *at = code_count(c, PERF_SAMPLE_BRANCH_STACK, &sample->branches);
	u32 nr = sample->branches.nr;
	u32 first = min(nr, record->layout->branch_hw_index);
	u32 nr_branches = (nr - first) / (WORDS_PER_BRANCH + record->layout->branch_counters);
	u32 end = first + nr_branches * WORDS_PER_BRANCH;
	u32 path = 0;
	u64 to = 0;

	STORE(c, sample->nr_branches, nr_branches);
	for (u64 *branch = at + end; branch > at + first;) {
		struct hint hint = { CTX_BRANCH, path, mix64(1, to), to };
		u32 from;

		branch -= WORDS_PER_BRANCH;
		STORE(c, branch[0], code_value(c, &hint, branch[0]));
		from = mix64(0, branch[0]);
		hint = (struct hint){ CTX_CALLEE, from, 0, branch[0] };
		STORE(c, branch[1], code_value(c, &hint, branch[1]));
		STORE(c, branch[2], code_value(c, &(struct hint){ CTX_FIELD, from }, branch[2]));
		path = mix64(from, to);
		to = branch[1];
	}
	for (u32 i = 0; i < nr; i++)
		if (i < first || i >= end)
			STORE(c, at[i], code_keyed(c, CTX_FIELD + 1, i < first, at[i]));
}

static void code_word(struct codec *c, struct sample *sample, const struct field *field)
{
	u64 *word = (u64 *)((u8 *)sample + field->offset);
	u32 bit = bit_length(field->bits), key = mix(c->task, bit);
	struct counter *last = counter_of(c, key);
	struct hint hint = { CTX_FIELD + bit % NR_FIELD_CONTEXTS, key + c->thread->leaf, key,
			     last->value };

	STORE(c, *word, code_value(c, &hint, *word));
	last->value = *word;
}

void code_extended(struct codec *c, struct record *record)
{
	struct sample *sample = &record->sample;
	u32 fields = record->layout->sample_type;

	for (const struct field *field = sample_fields; field->bits; field++)
		if (field->bits & fields & PLAIN_WORDS)
			code_word(c, sample, field);
	if (fields & PERF_SAMPLE_READ)
		code_read(c, sample);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		code_branches(c, record);
	if (fields & PERF_SAMPLE_REGS_INTR)
		code_regs(c, &sample->intr_abi, &sample->intr_regs, record->layout->nr_intr_regs);
	if (fields & PERF_SAMPLE_AUX) {
		u8 *at = code_size(c, c->event + 1, &sample->aux);

		code_text(c, at, sample->aux.size);
	}
}
