// SPDX-License-Identifier: MIT
#include "core/codec/hurried.h"

#include <string.h>

#define FIELDS                                                                          \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW |      \
	 PERF_SAMPLE_REGS_USER)

#define GROUP	   8 /* words to a mask */
#define VARINT_MAX 10
#define CODED_MAX  (1 + (HURRIED_HEAD_WORDS + HURRIED_RAW_MAX / sizeof(u64)) * (VARINT_MAX + 1))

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

bool hurried_takes(const struct range_coder *rc, const struct record *record)
{
	const struct sample *sample = &record->sample;
	u32 fields = record_is_sample(record) ? record->layout->sample_type : 0;

	if (!(fields & PERF_SAMPLE_RAW) || fields & ~FIELDS || record->body.size ||
	    (fields & PERF_SAMPLE_ID && fields & PERF_SAMPLE_IDENTIFIER))
		return false;
	return sample->user_regs.nr == !!sample->user_abi &&
	       sample->user_abi < BIT(64 - KIND_ABI) && sample->raw.size <= HURRIED_RAW_MAX &&
	       rc->payload_size >= 2 * CODED_MAX;
}

static u8 *put_group(u8 *out, u64 *last, const u8 *words, u32 size)
{
	u8 *mask = out++;
	u32 changed = 0;

	for (u32 i = 0, at = 0; at < size; i++, at += sizeof(u64)) {
		u64 word = load_bytes(words + at, min(size - at, sizeof(u64)));
		u64 delta = word - last[i];

		if (!delta)
			continue;
		last[i] = word;
		changed |= 1u << i;
		for (delta = delta << 1 ^ -(delta >> 63); delta >> 7; delta >>= 7)
			*out++ = delta | 0x80;
		*out++ = delta;
	}
	*mask = changed;
	return out;
}

void hurried_put(struct hurried *state, struct range_coder *rc, const struct record *record)
{
	const struct sample *sample = &record->sample;
	const struct layout *layout = record->layout;
	const u64 head[HURRIED_HEAD_WORDS] = {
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
	u64 *last = state->last[layout->event % HURRIED_SLOTS];
	u8 *out = rc->payload + rc->used;

	if (!rc->used)
		memset(state, 0, sizeof(*state));
	*out++ = layout->event % HURRIED_SLOTS;
	out = put_group(out, last, (const u8 *)head, sizeof(head));
	for (u32 at = 0; at < sample->raw.size; at += GROUP * sizeof(u64))
		out = put_group(out, last += GROUP, sample->raw.at + at,
				min(sample->raw.size - at, GROUP * sizeof(u64)));
	rc->used = out - rc->payload;
	if (rc->used + CODED_MAX > rc->payload_size)
		hurried_flush(rc);
}

void hurried_flush(struct range_coder *rc)
{
	if (rc->used)
		rc->emit(rc->context, BLOCK_HURRIED, rc->payload, rc->used);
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

void hurried_get(struct hurried *state, struct range_coder *rc, struct record *record,
		 struct layout *layout)
{
	u64 *head = state->last[get_byte(rc) % HURRIED_SLOTS], *raw = head + HURRIED_HEAD_WORDS;
	u32 size;

	get_group(rc, head);
	size = head[KIND] % BIT(KIND_MISC);
	rc->failed |= size > HURRIED_RAW_MAX;
	for (u32 at = 0; at < size && !rc->failed; at += GROUP * sizeof(u64))
		get_group(rc, raw + at / sizeof(u64));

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
