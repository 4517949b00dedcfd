// SPDX-License-Identifier: MIT
/* The rarer fields of a sample: counter values, branch stacks, weights and the like. */
#include "core/codec/model.h"
#include "core/record/fields.h"

#define PLAIN_WORDS                                                               \
	(PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT |      \
	 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_PHYS_ADDR | \
	 PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)

static u64 *code_count(struct codec *c, u32 context, struct words *words)
{
	u32 nr = bounded(c, code_keyed(c, context, c->event, words->nr), RECORD_MAX / sizeof(u64));
	u64 *at = field_room(c, words->at, nr * sizeof(u64));

	STORE(c, *words, ((struct words){ at, nr }));
	return at;
}

static struct counter *counter_of(struct codec *c, u32 key)
{
	return &c->model.counters[pick(key, ARRAY_SIZE(c->model.counters))];
}

/* Counts and times grow by much the same from one sample of a counter to its next. */
static void code_read(struct codec *c, struct sample *sample)
{
	u32 owner = mix64(mix(c->event, c->model.cpu), c->model.id);
	u64 *at = code_count(c, CTX_READ, &sample->read);

	for (u32 i = 0; i < sample->read.nr; i++) {
		struct counter *counter = counter_of(c, owner + i * HASH_FACTOR);
		u32 context = CASE(THEN(CTX_READ), i * 2 + counter->steady);
		u64 last = counter->value, guess = last + counter->step, step;

		STORE(c, at[i], code_delta(c, context, counter->steady ? guess : last, at[i]));
		step = at[i] - last;
		counter->steady = step - counter->step / 2 < counter->step;
		counter->step = step;
		counter->value = at[i];
	}
}

/* The newest branch comes first. From the oldest on, each follows from the one before. */
static void code_branches(struct codec *c, struct record *record)
{
	struct sample *sample = &record->sample;
	u64 *at = code_count(c, CTX_BRANCH, &sample->branches);
	u32 nr = sample->branches.nr;
	u32 first = min(nr, record->layout->branch_hw_index);
	u32 nr_branches = (nr - first) / (WORDS_PER_BRANCH + record->layout->branch_counters);
	u32 end = first + nr_branches * WORDS_PER_BRANCH;
	u32 path = 0;
	u64 to = 0;

	STORE(c, sample->nr_branches, nr_branches);
	for (u64 *branch = at + end; branch > at + first;) {
		struct hint hint = { CASE(CTX_BRANCH, 1), { path, mix64(1, to) } };
		u32 from;

		branch -= WORDS_PER_BRANCH;
		STORE(c, branch[0], code_value(c, &hint, to, branch[0]));
		from = mix64(0, branch[0]);
		hint = (struct hint){ CASE(CTX_BRANCH, 2), { from } };
		STORE(c, branch[1], code_value(c, &hint, branch[0], branch[1]));
		hint = (struct hint){ CASE(CTX_BRANCH, 3), { from, 1 } };
		STORE(c, branch[2], code_value(c, &hint, 0, branch[2]));
		path = mix64(from, to);
		to = branch[1];
	}
	for (u32 i = 0; i < nr; i++)
		if (i < first || i >= end)
			STORE(c, at[i], code_keyed(c, CASE(CTX_BRANCH, 4), i < first, at[i]));
}

static void code_word(struct codec *c, struct sample *sample, const struct field *field)
{
	u64 *word = (u64 *)((u8 *)sample + field->offset);
	u32 context = CASE(CTX_WORD, bit_length(field->bits));
	struct counter *last = counter_of(c, mix(c->task, context));
	struct hint hint = { context, { mix(c->task, c->thread->leaf), c->task } };

	STORE(c, *word, code_value(c, &hint, last->value, *word));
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
		code_regs(c, CTX_INTR_REGS, &sample->intr_abi, &sample->intr_regs,
			  record->layout->nr_intr_regs);
	if (fields & PERF_SAMPLE_AUX) {
		u8 *at = code_size(c, c->event + 1, &sample->aux);

		code_text(c, at, sample->aux.size);
	}
}
