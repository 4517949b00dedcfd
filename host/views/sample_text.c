// SPDX-License-Identifier: MIT
#include "host/views/sample_text.h"

#include <string.h>

#include "arch/arch.h"
#include "core/record/fields.h"
#include "host/session/profile.h"
#include "host/session/readings.h"

#define WORD(bit, member, format)                                                          \
	{                                                                                  \
		PERF_SAMPLE_##bit, offsetof(struct sample, member), " " #member "=" format \
	}

static const struct word_field {
	u32 bit;
	size_t offset;
	const char *format;
} word_fields[] = {
	WORD(IDENTIFIER, identifier, "%llu"),
	WORD(IP, ip, "0x%llx"),
	WORD(TIME, time, "%llu"),
	WORD(ADDR, addr, "0x%llx"),
	WORD(ID, id, "%llu"),
	WORD(STREAM_ID, stream_id, "%llu"),
	WORD(PERIOD, period, "%llu"),
	WORD(WEIGHT, weight, "%llu"),
	WORD(DATA_SRC, data_src, "0x%llx"),
	WORD(TRANSACTION, transaction, "0x%llx"),
	WORD(PHYS_ADDR, phys_addr, "0x%llx"),
	WORD(DATA_PAGE_SIZE, data_page_size, "%llu"),
	WORD(CODE_PAGE_SIZE, code_page_size, "%llu"),
};

static void describe_words(const struct sample *sample, u32 bits, GString *text)
{
	for (const struct word_field *field = word_fields;
	     field < word_fields + ARRAY_SIZE(word_fields); field++)
		if (bits & field->bit)
			g_string_append_printf(text, field->format,
					       G_STRUCT_MEMBER(u64, sample, field->offset));
}

static void describe_readings(const struct record *record, GString *text)
{
	u8 format = record->layout->read_format;
	struct reading reading;

	for (unsigned int i = 0; sample_reading(record, i, &reading); i++) {
		g_string_append_printf(text, " read[%u]=%llu", i, reading.value);
		if (format & PERF_FORMAT_ID)
			g_string_append_printf(text, ",id=%llu", reading.id);
		if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
			g_string_append_printf(text, ",enabled=%llu", reading.enabled);
		if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
			g_string_append_printf(text, ",running=%llu", reading.running);
		if (format & PERF_FORMAT_LOST)
			g_string_append_printf(text, ",lost=%llu", reading.lost);
	}
}

/* Each is FROM/TO/PREDICTION/CYCLES, the newest first. */
static void describe_branches(const struct record *record, GString *text)
{
	const struct sample *sample = &record->sample;
	const u64 *word = sample->branches.at;

	if (record->layout->branch_hw_index && sample->branches.nr)
		g_string_append_printf(text, " hw_idx=%lld", (s64)*word++);
	g_string_append(text, " branches=");
	for (u64 i = 0; i < sample->nr_branches; i++, word += WORDS_PER_BRANCH)
		g_string_append_printf(text, "%s0x%llx/0x%llx/%c/%u", i ? "," : "", word[0],
				       word[1], "-MPM"[word[2] & 3], (u16)(word[2] >> 4));
}

static void describe_registers(const char *label, const struct arch_abi *abi, u64 mask,
			       struct words values, GString *text)
{
	const char *name = abi ? abi->register_names : "";
	u32 next = 0;

	g_string_append_printf(text, " %s=", label);
	for (int bit = 0; bit < 64 && next < values.nr; bit++) {
		int length = (int)strcspn(name, " ");

		if (mask & BIT(bit)) {
			g_string_append(text, next ? "," : "");
			if (length)
				g_string_append_len(text, name, length);
			else
				g_string_append_printf(text, "%d", bit);
			g_string_append_printf(text, ":0x%llx", values.at[next++]);
		}
		name += length + !!name[length];
	}
}

static void describe_lists(const struct session *session, const struct record *record, u32 bits,
			   GString *text)
{
	const struct arch_abi *abi = session_kernel(session);
	const struct sample *sample = &record->sample;

	if (bits & PERF_SAMPLE_READ)
		describe_readings(record, text);
	for (u32 i = 0; bits & PERF_SAMPLE_CALLCHAIN && i < sample->chain.nr; i++)
		g_string_append_printf(text, "%s0x%llx", i ? "," : " chain=", sample->chain.at[i]);
	if (bits & PERF_SAMPLE_BRANCH_STACK)
		describe_branches(record, text);
	if (bits & PERF_SAMPLE_REGS_USER && record->event)
		describe_registers("user_regs", abi, record->event->attr.sample_regs_user,
				   sample->user_regs, text);
	if (bits & PERF_SAMPLE_REGS_INTR && record->event)
		describe_registers("intr_regs", abi, record->event->attr.sample_regs_intr,
				   sample->intr_regs, text);
}

void sample_describe(const struct session *session, const struct record *record, u32 bits,
		     GString *text)
{
	const struct sample *sample = &record->sample;

	bits &= record_field_bits(record);
	if (bits & PERF_SAMPLE_TID)
		g_string_append_printf(text, " pid=%d tid=%d", (s32)sample->pid, (s32)sample->tid);
	if (bits & PERF_SAMPLE_CPU)
		g_string_append_printf(text, " cpu=%d", (s32)sample->cpu);
	describe_words(sample, bits, text);
	if (bits & PERF_SAMPLE_WEIGHT_STRUCT) {
		u32 weight[3];

		sample_weights(record, weight);
		g_string_append_printf(text, " weight=%u weight2=%u weight3=%u", weight[0],
				       weight[1], weight[2]);
	}
	if (bits & PERF_SAMPLE_CGROUP && session_cgroup(session, sample->cgroup))
		g_string_append_printf(text, " cgroup=%s", session_cgroup(session, sample->cgroup));
	else if (bits & PERF_SAMPLE_CGROUP)
		g_string_append_printf(text, " cgroup=%llu", sample->cgroup);
	if (bits & PERF_SAMPLE_RAW)
		g_string_append_printf(text, " raw_size=%u", sample->raw.size);
	if (bits & PERF_SAMPLE_STACK_USER)
		g_string_append_printf(text, " stack_size=%llu stack_used=%llu", sample->stack_size,
				       sample->stack_used);
	if (bits & PERF_SAMPLE_AUX)
		g_string_append_printf(text, " aux_size=%u", sample->aux.size);
	describe_lists(session, record, bits, text);
}
