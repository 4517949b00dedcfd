// SPDX-License-Identifier: MIT
#include "tests/unit/support/random_record.h"

struct maker {
	u64 *seed;
	u64 *at;
	const struct layout *layout;
};

u64 random_next(u64 *seed)
{
	*seed ^= *seed << 13;
	*seed ^= *seed >> 7;
	*seed ^= *seed << 17;
	return *seed;
}

u64 random_word(u64 *seed)
{
	u64 bits = random_next(seed);

	switch (random_next(seed) % 8) {
	case 0:
		return 0;
	case 1:
		return bits % 4;
	case 2:
		return -(bits % 600);
	case 3:
		return 0xffffffff81000000 + bits % 64 * 52;
	case 4:
		return 0x7f0012340000 + bits % 100000;
	case 5:
		return (bits % 5) << 32 | (bits >> 8) % 300;
	case 6:
		return bits >> bits % 64;
	default:
		return bits;
	}
}

void random_layout(u64 *seed, struct layout *layout, u16 event)
{
	u64 bits = random_next(seed);
	u32 fields = random_next(seed) % PERF_SAMPLE_MAX;

	if (bits & 1)
		fields &= random_next(seed);
	if (fields & PERF_SAMPLE_WEIGHT)
		fields &= ~PERF_SAMPLE_WEIGHT_STRUCT;
	*layout = (struct layout){
		.sample_type = fields,
		.event = event,
		.read_format = random_next(seed) % PERF_FORMAT_MAX,
		.nr_user_regs = random_next(seed) % 65,
		.nr_intr_regs = random_next(seed) % 65,
		.branch_hw_index = bits & 2,
		.branch_counters = bits & 4,
		.sample_id_all = bits & 24,
	};
}

static void put_words(struct maker *maker, u32 nr)
{
	while (nr--)
		*maker->at++ = random_word(maker->seed);
}

/* Puts a count below @limit, times @scale, and returns the count. */
static u32 put_count(struct maker *maker, u32 limit, u32 scale)
{
	u32 nr = random_next(maker->seed) % limit;

	*maker->at++ = (u64)nr * scale;
	return nr;
}

static bool has(const struct maker *maker, u32 bits)
{
	return maker->layout->sample_type & bits;
}

static void put_plain(struct maker *maker, u32 bits)
{
	put_words(maker, __builtin_popcount(maker->layout->sample_type & bits));
}

static void put_read(struct maker *maker)
{
	u32 format = maker->layout->read_format;
	u32 nr = format & PERF_FORMAT_GROUP ? put_count(maker, 5, 1) : 1;

	put_words(maker, !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
				 !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING));
	put_words(maker, nr * (1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST)));
}

static void put_chain(struct maker *maker)
{
	u32 nr = put_count(maker, 12, 1);
	u64 *chain = maker->at;

	put_words(maker, nr);
	if (nr && random_next(maker->seed) % 4)
		chain[0] = PERF_CONTEXT_KERNEL;
}

static void put_raw(struct maker *maker)
{
	u32 nr = 1 + random_next(maker->seed) % 20;
	u32 *size = (u32 *)maker->at;

	put_words(maker, nr);
	*size = nr * sizeof(u64) - sizeof(u32);
}

static void put_stack(struct maker *maker)
{
	u32 nr = put_count(maker, random_next(maker->seed) % 50 ? 40 : 4000, sizeof(u64));

	put_words(maker, nr);
	if (nr)
		put_count(maker, nr + 1, sizeof(u64));
}

static void put_sample(struct maker *maker)
{
	const struct layout *layout = maker->layout;

	put_plain(maker, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
				 PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
				 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD);
	if (has(maker, PERF_SAMPLE_READ))
		put_read(maker);
	if (has(maker, PERF_SAMPLE_CALLCHAIN))
		put_chain(maker);
	if (has(maker, PERF_SAMPLE_RAW))
		put_raw(maker);
	if (has(maker, PERF_SAMPLE_BRANCH_STACK)) {
		u32 nr = put_count(maker, 6, 1);

		put_words(maker, layout->branch_hw_index + nr * (3 + layout->branch_counters));
	}
	if (has(maker, PERF_SAMPLE_REGS_USER) && put_count(maker, 3, 1))
		put_words(maker, layout->nr_user_regs);
	if (has(maker, PERF_SAMPLE_STACK_USER))
		put_stack(maker);
	put_plain(maker, PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC |
				 PERF_SAMPLE_TRANSACTION);
	if (has(maker, PERF_SAMPLE_REGS_INTR) && put_count(maker, 3, 1))
		put_words(maker, layout->nr_intr_regs);
	put_plain(maker, PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |
				 PERF_SAMPLE_CODE_PAGE_SIZE);
	if (has(maker, PERF_SAMPLE_AUX))
		put_words(maker, put_count(maker, 9, sizeof(u64)));
}

struct perf_event_header *random_record(u64 *seed, const struct layout *layout, u64 *out)
{
	struct perf_event_header *header = (struct perf_event_header *)out;
	struct maker maker = { seed, out + 1, layout };

	header->type = random_next(seed) % 2 ? PERF_RECORD_SAMPLE : 1 + random_next(seed) % 24;
	header->misc = random_word(seed);
	if (header->type == PERF_RECORD_SAMPLE) {
		put_sample(&maker);
	} else {
		put_words(&maker, random_next(seed) % 16);
		if (layout->sample_id_all)
			put_plain(&maker, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
						  PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
						  PERF_SAMPLE_IDENTIFIER);
	}
	header->size = (maker.at - out) * sizeof(u64);
	return header;
}
