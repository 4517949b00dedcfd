// SPDX-License-Identifier: MIT
#include "core/codec/record_swap.h"

#include <sys/socket.h>

#include "core/crash/crash.h"
#include "core/record/fields.h"
#include "core/record/note.h"
#include "core/span/span_digest.h"
#include "core/task/exit_tally.h"
#include "core/text/argument_copies.h"
#include "core/tracepoint/tracepoint.h"

/* A shape has a digit for each number, its size. '-' is 8 plain bytes, and '*' repeats the last. */
#define ATTR_TO_FLAGS "448888"
#define ATTR_REST     "4488884484224488"
#define CRASH_HEAD    "44888441111"
#define CRASH_WORD    "4211"
#define CRASH_MAP     "888---"
#define EXITS	      "4444448"
#define KEPT_SPAN     "44"

_Static_assert(sizeof(struct crash_head) == 80 && sizeof(struct crash_word) == 8 &&
		       sizeof(struct crash_map) == 48 && sizeof(struct exits_note) == 64 &&
		       offsetof(struct kept_span, name) == 10,
	       "a struct that changes needs a new shape");

/* The widths of bit fields, in the order of their declaration. Any further ones have one bit. */
static const u8 attr_flags[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0 };
static const u8 branch_flags[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3, 31, 0 };

/* Bytes that are swapped from the front. */
struct rest {
	u8 *at;
	size_t size;
	bool from_big;
};

static u8 *skip(struct rest *rest, size_t size)
{
	size = min(size, rest->size);
	rest->size -= size;
	return (rest->at += size) - size;
}

/* Returns its value, or 0 if it is cut off. */
static u64 swap_one(struct rest *rest, size_t size)
{
	bool is_whole = size <= rest->size;
	u8 *at = skip(rest, size);

	if (!is_whole)
		return 0;
	swap_numbers(at, size, size);
	return load_ordered(at, size, !rest->from_big);
}

static void swap_shape(struct rest *rest, const char *shape)
{
	for (; *shape && rest->size; shape++) {
		shape -= *shape == '*';
		if (*shape == '-')
			skip(rest, sizeof(u64));
		else
			swap_one(rest, *shape - '0');
	}
}

/* A big-endian compiler lays bit fields out from the top of their word. */
static u64 mirror_fields(u64 word, const u8 *widths, bool from_big)
{
	u64 mirrored = 0;

	for (u32 low = 0, width; low < 64; low += width) {
		u32 high;

		width = *widths ? *widths++ : 1;
		high = 64 - low - width;
		mirrored |= (word >> (from_big ? high : low) & (BIT(width) - 1))
			    << (from_big ? low : high);
	}
	return mirrored;
}

void attr_swap(void *attr, size_t size, bool from_big)
{
	struct rest rest = { attr, size, from_big };
	u8 *flags;

	swap_shape(&rest, ATTR_TO_FLAGS);
	if (rest.size < sizeof(u64))
		return;
	flags = rest.at;
	store_ordered(flags, mirror_fields(swap_one(&rest, sizeof(u64)), attr_flags, from_big),
		      sizeof(u64), !from_big);
	swap_shape(&rest, ATTR_REST);
}

static void swap_event(struct rest *data)
{
	const size_t size_at = offsetof(struct perf_event_attr, size),
		     least = size_at + sizeof(u32);
	u32 size;

	if (data->size < least)
		return;
	size = load_ordered(data->at + size_at, sizeof(size), data->from_big);
	attr_swap(data->at, min(max(size, least), data->size), data->from_big);
}

static void swap_crash(struct rest *data)
{
	u32 nr_words;

	swap_shape(data, CRASH_HEAD);
	nr_words = swap_one(data, sizeof(u16));
	swap_one(data, sizeof(u16));
	skip(data, 2 * COMM_SIZE);
	while (nr_words-- && data->size)
		swap_shape(data, CRASH_WORD);
	while (data->size) {
		swap_shape(data, CRASH_MAP);
		skip(data, ALIGN_UP(strnlen((char *)data->at, data->size) + 1, sizeof(u64)));
	}
}

/* Ports and IP addresses are in the network's order on any device. */
static void swap_socket_address(struct rest *data)
{
	u16 family = swap_one(data, sizeof(family));

	if (family == AF_INET6)
		swap_shape(data, "111111--4");
	else if (family == AF_NETLINK)
		swap_shape(data, "244");
	else if (family == AF_PACKET)
		swap_shape(data, "1142");
}

/* There is no default, so that the compiler asks about each new type. */
static void swap_note(struct rest *rest, enum note_type type)
{
	u64 a = swap_one(rest, sizeof(a));

	swap_one(rest, sizeof(u64));
	switch (type) {
	case NOTE_EVENT:
		return swap_event(rest);
	case NOTE_LOSS:
		return swap_shape(rest, "4");
	case NOTE_CRASH:
		return swap_crash(rest);
	case NOTE_CRASH_COUNT:
		return swap_shape(rest, "8");
	case NOTE_EXITS:
		return swap_shape(rest, EXITS);
	case NOTE_KEPT_SPAN:
		return swap_shape(rest, KEPT_SPAN);
	case NOTE_ARGUMENT:
		if (a >> ARGUMENT_KIND_SHIFT == ARGUMENT_ADDRESS)
			swap_socket_address(rest);
		return;
	/* These have no data, or only text and bytes. */
	case NOTE_INFO:
	case NOTE_CLOCK:
	case NOTE_FILE:
	case NOTE_SYMBOL:
	case NOTE_THINNING:
	case NOTE_MARK:
	case NOTE_KMSG:
	case NOTE_TRIGGER:
	case NOTE_END:
	case NOTE_VITALS:
	case NOTE_WAIT_GAP:
	case NOTE_APP_GONE:
	case NOTE_TYPE_END:
		return;
	}
}

static const char *body_shape(const struct record *record)
{
	static const char kernel[][12] = {
		[PERF_RECORD_MMAP] = "44888",
		[PERF_RECORD_LOST] = "88",
		[PERF_RECORD_COMM] = "44",
		[PERF_RECORD_EXIT] = "44448",
		[PERF_RECORD_THROTTLE] = "888",
		[PERF_RECORD_UNTHROTTLE] = "888",
		[PERF_RECORD_FORK] = "44448",
		[PERF_RECORD_READ] = "448*",
		[PERF_RECORD_MMAP2] = "44888448844",
		[PERF_RECORD_AUX] = "888",
		[PERF_RECORD_ITRACE_START] = "44",
		[PERF_RECORD_LOST_SAMPLES] = "8",
		[PERF_RECORD_SWITCH_CPU_WIDE] = "44",
		[PERF_RECORD_NAMESPACES] = "448*",
		[PERF_RECORD_KSYMBOL] = "8422",
		[PERF_RECORD_BPF_EVENT] = "224",
		[PERF_RECORD_CGROUP] = "8",
		[PERF_RECORD_TEXT_POKE] = "822",
		[PERF_RECORD_AUX_OUTPUT_HW_ID] = "8",
		[PERF_RECORD_CALLCHAIN_DEFERRED] = "8*",
	};
	/* Of perf's own, from HEADER_ATTR to HEADER_FEATURE: as much as 'mote-host dump' shows. */
	static const char tools[][8] = { "448",	   "",	     "4",     "4",   "",  "8",
					 "4",	   "888444", "44444", "8",   "2", "8",
					 "844888", "88",     "88",    "888", "8" };
	u32 type = record->type;

	if (type == PERF_RECORD_MMAP2 && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		return "44888---44";
	if (IS_ENABLED(MOTE_HOST) && type - PERF_RECORD_USER_TYPE_START < ARRAY_SIZE(tools))
		return tools[type - PERF_RECORD_USER_TYPE_START];
	return type < ARRAY_SIZE(kernel) ? kernel[type] : "";
}

/* Points @bytes at a copy in @room. What does not fit is left, and gives nothing to swap. */
static struct rest take_copy(struct rest *room, struct bytes *bytes)
{
	struct rest copy = { room->at, bytes->size <= room->size ? bytes->size : 0,
			     room->from_big };

	if (copy.size)
		bytes->at = memcpy(skip(room, ALIGN_UP(copy.size, sizeof(u64))), bytes->at,
				   copy.size);
	return copy;
}

static void swap_payload(struct rest *room, struct bytes *raw, const struct tracepoint *format)
{
	struct rest copy;

	if (!format)
		return;
	copy = take_copy(room, raw);
	tracepoint_swap(format, copy.at, copy.size, copy.from_big);
}

static void swap_stack(struct rest *room, struct sample *sample)
{
	struct rest copy = take_copy(room, &sample->stack);

	swap_numbers(copy.at, copy.size,
		     sample->user_abi == PERF_SAMPLE_REGS_ABI_32 ? sizeof(u32) : sizeof(u64));
}

/* The kernel declares the bit fields of data_src and of the weights so that they need none of this.
 */
static void swap_branches(struct rest *room, struct sample *sample, bool has_index)
{
	struct bytes bytes = { (const u8 *)sample->branches.at, sample->branches.nr * sizeof(u64) };
	struct rest copy = take_copy(room, &bytes);
	u64 *flags = (u64 *)copy.at + has_index + WORDS_PER_BRANCH - 1;

	sample->branches.at = (const u64 *)bytes.at;
	for (u64 i = 0; i < sample->nr_branches && (u8 *)flags < copy.at + copy.size;
	     i++, flags += WORDS_PER_BRANCH)
		*flags = mirror_fields(*flags, branch_flags, copy.from_big);
}

void record_swap(struct record *record, void *room, bool from_big)
{
	struct rest left = { room, SWAP_ROOM, from_big }, body;

	if (!record_is_sample(record)) {
		body = take_copy(&left, &record->body);
		if (record->type >= NOTE_EVENT && record->type < NOTE_TYPE_END)
			swap_note(&body, record->type);
		else
			swap_shape(&body, body_shape(record));
	} else if (HAS_RARE_FIELDS) {
		swap_payload(&left, &record->sample.raw, record->layout->tracepoint);
		swap_stack(&left, &record->sample);
		swap_branches(&left, &record->sample, record->layout->branch_hw_index);
	}
}

void record_swap_payload(struct record *record, const struct tracepoint *format, void *room,
			 bool from_big)
{
	swap_payload(&(struct rest){ room, SWAP_ROOM, from_big }, &record->sample.raw, format);
}
