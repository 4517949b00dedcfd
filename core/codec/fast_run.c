// SPDX-License-Identifier: MIT
#include "core/codec/fast_run.h"

#include <string.h>

#define FIELDS                                                                          \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW |      \
	 PERF_SAMPLE_REGS_USER)

#define GROUP	   8 /* words to a mask */
#define VARINT_MAX 10
#define CODED_MAX  (1 + (FAST_HEAD_WORDS + FAST_RAW_MAX / sizeof(u64)) * (VARINT_MAX + 1))

enum head_word {
	KIND,
	ID,	  /* or IDENTIFIER */
	REGISTER, /* a system call is sampled with one, for the sake of its abi word */
	IP,
	TASK,
	CPU,
	PERIOD,
	TIME,
};

/* The parts of KIND. The size of RAW is lowest, as only it changes often. */
enum {
	KIND_MISC = 12,
	KIND_EVENT = 28,
	KIND_FIELDS = 44,
	KIND_ABI = 62,
};

bool fast_takes(const struct range_coder *rc, const struct record *record)
{
	const struct sample *sample = &record->sample;
	u32 fields = record_is_sample(record) ? record->layout->sample_type : 0;

	if (!(fields & PERF_SAMPLE_RAW) || fields & ~FIELDS || record->body.size ||
	    (fields & PERF_SAMPLE_ID && fields & PERF_SAMPLE_IDENTIFIER))
		return false;
	return sample->user_regs.nr == !!sample->user_abi &&
	       sample->user_abi < BIT(64 - KIND_ABI) && sample->raw.size <= FAST_RAW_MAX &&
	       sample->raw.size % sizeof(u32) == 0 && rc->payload_size >= 2 * CODED_MAX;
}

static HOT_INLINE u8 *put_delta(u8 *out, u64 delta)
{
	for (delta = delta << 1 ^ -(delta >> 63); delta > 0x7f; delta >>= 7)
		*out++ = delta | 0x80;
	*out = delta;
	return out + 1;
}

static HOT_INLINE u8 *put_word(u8 *out, u64 *last, u64 word, u32 *changed, u32 bit)
{
	u64 delta = word - *last;

	if (!delta)
		return out;
	*last = word;
	*changed |= bit;
	return put_delta(out, delta);
}

/* A last word may have only its low half, as in RAW. */
static u8 *put_group(u8 *out, u64 *last, const u8 *words, size_t size)
{
	size_t count = size / sizeof(u64);
	u32 changed = 0, bit = 1;
	u8 *mask = out++;

	for (size_t i = 0; i < count; i++, bit *= 2)
		out = put_word(out, last + i, load_le(words + i * sizeof(u64), sizeof(u64)),
			       &changed, bit);
	if (size % sizeof(u64))
		out = put_word(out, last + count, load_le(words + size - sizeof(u32), sizeof(u32)),
			       &changed, bit);
	*mask = changed;
	return out;
}

static HOT_INLINE void put_raw(struct range_coder *rc, u8 *out, u64 *last, struct bytes raw)
{
	for (u32 at = 0; at < raw.size; at += GROUP * sizeof(u64))
		out = put_group(out, last += GROUP, raw.at + at,
				min(raw.size - at, GROUP * sizeof(u64)));
	rc->used = out - rc->payload;
	if (rc->used + CODED_MAX > rc->payload_size)
		fast_flush(rc);
}

void fast_put(struct fast_run *state, struct range_coder *rc, const struct record *record)
{
	const struct sample *sample = &record->sample;
	const struct layout *layout = record->layout;
	u64 head[FAST_HEAD_WORDS] = {
		[KIND] = sample->raw.size | (u64)record->misc << KIND_MISC |
			 (u64)layout->event << KIND_EVENT |
			 (u64)layout->sample_type << KIND_FIELDS | sample->user_abi << KIND_ABI,
		[ID] = sample->id | sample->identifier,
		[REGISTER] = sample->user_abi ? *sample->user_regs.at : 0,
		[IP] = sample->ip,
		[TASK] = (u64)sample->tid << 32 | sample->pid,
		[CPU] = (u64)sample->cpu_reserved << 32 | sample->cpu,
		[PERIOD] = sample->period,
		[TIME] = sample->time,
	};
	u64 *last = state->last[layout->event % FAST_SLOTS];
	u8 *out = rc->payload + rc->used;

	if (!rc->used)
		memset(state, 0, sizeof(*state));
	*out++ = layout->event % FAST_SLOTS;
	swap_le(head, sizeof(head), sizeof(*head));
	put_raw(rc, put_group(out, last, (const u8 *)head, sizeof(head)), last, sample->raw);
}

bool fast_repeat(struct fast_run *state, struct range_coder *rc, const struct record *record)
{
	const struct sample *sample = &record->sample;
	u16 event = record->layout->event;
	u64 *last = state->last[event % FAST_SLOTS];
	u8 *out = rc->payload + rc->used;

	if (!rc->used || (u16)(last[KIND] >> KIND_EVENT) != event ||
	    last[KIND] % BIT(KIND_MISC) != sample->raw.size ||
	    last[TASK] != ((u64)sample->tid << 32 | sample->pid) || last[CPU] != sample->cpu)
		return false;
	out[0] = event % FAST_SLOTS;
	out[1] = BIT(TIME);
	out = put_delta(out + 2, sample->time - last[TIME]);
	last[TIME] = sample->time;
	put_raw(rc, out, last, sample->raw);
	return true;
}

void fast_flush(struct range_coder *rc)
{
	if (rc->used)
		rc->emit(rc->context, BLOCK_FAST, rc->payload, rc->used);
	rc->used = 0;
}

static u8 get_byte(struct range_coder *rc)
{
	rc->failed |= !rc->run.size;
	if (rc->failed)
		return 0;
	rc->run.size--;
	return *rc->run.at++;
}

static void get_group(struct range_coder *rc, u64 *last)
{
	for (u32 changed = get_byte(rc); changed; changed >>= 1, last++) {
		u64 delta = 0, byte = changed & 1 ? 0x80 : 0;

		for (u32 shift = 0; byte & 0x80 && shift < 64; shift += 7) {
			byte = get_byte(rc);
			delta |= (byte & 0x7f) << shift;
		}
		*last += delta >> 1 ^ -(delta & 1);
	}
}

void fast_get(struct fast_run *state, struct range_coder *rc, struct record *record,
	      struct layout *layout, void *room)
{
	u64 *head = state->last[get_byte(rc) % FAST_SLOTS], *raw = head + FAST_HEAD_WORDS;
	u32 size;

	get_group(rc, head);
	size = head[KIND] % BIT(KIND_MISC);
	rc->failed |= size > FAST_RAW_MAX;
	for (u32 at = 0; at < size && !rc->failed; at += GROUP * sizeof(u64))
		get_group(rc, raw + at / sizeof(u64));
	if (CPU_IS_BIG_ENDIAN) {
		raw = memcpy(room, raw, FAST_RAW_MAX);
		swap_le(raw, FAST_RAW_MAX, sizeof(*raw));
	}

	*layout = (struct layout){
		.sample_type = (head[KIND] >> KIND_FIELDS & FIELDS) | PERF_SAMPLE_RAW,
		.event = head[KIND] >> KIND_EVENT,
		.nr_user_regs = 1,
	};
	record->type = PERF_RECORD_SAMPLE;
	record->misc = head[KIND] >> KIND_MISC;
	record->layout = layout;
	record->sample = (struct sample){
		.identifier = layout->sample_type & PERF_SAMPLE_IDENTIFIER ? head[ID] : 0,
		.id = layout->sample_type & PERF_SAMPLE_ID ? head[ID] : 0,
		.user_abi = head[KIND] >> KIND_ABI,
		.user_regs = { &head[REGISTER], head[KIND] >> KIND_ABI != 0 },
		.ip = head[IP],
		.pid = head[TASK],
		.tid = head[TASK] >> 32,
		.cpu = head[CPU],
		.cpu_reserved = head[CPU] >> 32,
		.period = head[PERIOD],
		.time = head[TIME],
		.raw = { (const u8 *)raw, size },
	};
}
