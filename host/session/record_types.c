// SPDX-License-Identifier: MIT
#include "host/session/record_types.h"

#include <stdlib.h>
#include <string.h>

#include "core/lib/byte_order.h"
#include "host/session/describe.h"
#include "host/session/machine.h"

#define IDS	"pid:d4 tid:d4 "
#define MAPPING IDS "start:x8 length:x8 offset:x8 "
#define FAMILY	"pid:d4 ppid:d4 tid:d4 ptid:d4 time:u8 "

#define KIND(type, ...)		   [PERF_RECORD_##type] = { "PERF_RECORD_" #type, __VA_ARGS__ }
#define TOOL(number, name, fields) [number] = { "PERF_RECORD_" #name, fields }
#define NOTE(type, fields, describe) \
	[NOTE_##type - NOTE_EVENT] = { "MOTE_" #type, fields, FAMILY_OTHER, NULL, describe }

/* clang-format off */
static const struct record_kind kinds[] = {
	KIND(MMAP, MAPPING "path:s ", FAMILY_MMAP, act_on_mmap),
	KIND(LOST, "id:u8 lost:u8 "),
	KIND(COMM, IDS "comm:s ", FAMILY_TASK, act_on_comm, describe_comm),
	KIND(EXIT, FAMILY, FAMILY_TASK),
	KIND(THROTTLE, "time:u8 id:u8 stream_id:u8 ", FAMILY_THROTTLE),
	KIND(UNTHROTTLE, "time:u8 id:u8 stream_id:u8 ", FAMILY_THROTTLE),
	KIND(FORK, FAMILY, FAMILY_TASK, act_on_fork),
	KIND(READ, IDS, FAMILY_OTHER, NULL, describe_read),
	KIND(SAMPLE, ""),
	KIND(MMAP2, MAPPING ":-32 path:s ", FAMILY_MMAP, act_on_mmap2, describe_mmap2),
	KIND(AUX, "offset:x8 size:x8 flags:x8 ", FAMILY_AUX, NULL, describe_aux),
	KIND(ITRACE_START, IDS, FAMILY_AUX),
	KIND(LOST_SAMPLES, "lost:u8 "),
	KIND(SWITCH, "", FAMILY_SWITCH, NULL, describe_switch),
	KIND(SWITCH_CPU_WIDE, "other_pid:d4 other_tid:d4 ", FAMILY_SWITCH, NULL, describe_switch),
	KIND(NAMESPACES, IDS ":-8 ", FAMILY_NAMESPACE, NULL, describe_namespaces),
	KIND(KSYMBOL, "addr:x8 length:u4 type:u2 :-2 name:s ", FAMILY_BPF, act_on_ksymbol, describe_ksymbol),
	KIND(BPF_EVENT, "type:u2 flags:x2 id:u4 tag:b8 ", FAMILY_BPF, NULL, describe_bpf_event),
	KIND(CGROUP, "id:u8 path:s ", FAMILY_CGROUP, act_on_cgroup),
	KIND(TEXT_POKE, "addr:x8 old_len:u2 new_len:u2 ", FAMILY_TEXT_POKE, act_on_text_poke, describe_text_poke),
	KIND(AUX_OUTPUT_HW_ID, "hw_id:u8 ", FAMILY_AUX, act_on_aux_output, describe_aux_output),
	KIND(CALLCHAIN_DEFERRED, "cookie:x8 frames:u8 "),

	TOOL(64, HEADER_ATTR, "type:u4 size:u4 config:x8 "),
	TOOL(65, HEADER_EVENT_TYPE, ""),
	TOOL(66, HEADER_TRACING_DATA, "size:u4 "),
	TOOL(67, HEADER_BUILD_ID, "pid:d4 build_id:b20 :-4 path:s "),
	KIND(FINISHED_ROUND, "", FAMILY_ROUND),
	TOOL(69, ID_INDEX, "entries:u8 "),
	TOOL(70, AUXTRACE_INFO, "type:u4 "),
	TOOL(71, AUXTRACE, "size:x8 offset:x8 reference:x8 index:u4 tid:d4 cpu:d4 "),
	TOOL(72, AUXTRACE_ERROR, "type:u4 code:u4 cpu:d4 " IDS),
	TOOL(73, THREAD_MAP, "entries:u8 "),
	TOOL(74, CPU_MAP, "type:u2 "),
	TOOL(75, STAT_CONFIG, "entries:u8 "),
	TOOL(76, STAT, "id:u8 cpu:u4 thread:u4 value:u8 enabled:u8 running:u8 "),
	TOOL(77, STAT_ROUND, "type:u8 time:u8 "),
	TOOL(78, EVENT_UPDATE, "type:u8 id:u8 "),
	TOOL(79, TIME_CONV, "shift:u8 mult:u8 zero:u8 "),
	TOOL(80, HEADER_FEATURE, "feature:u8 "),
	TOOL(81, COMPRESSED, ""),
	KIND(FINISHED_INIT, "", FAMILY_ROUND),
};

static const struct record_kind notes[] = {
	NOTE(EVENT, "index:u8 leader:u2 flags:x2 :-4 ", describe_note_event),
	NOTE(INFO, ":-16 ", describe_note_text),
	NOTE(CLOCK, "date:u8 stepped:u8 ", NULL),
	NOTE(FILE, "offset:u8 size:u8 ", describe_note_file),
	NOTE(SYMBOL, "addr:x8 size:u8 ", describe_note_text),
	NOTE(LOSS, "count:u8 cause:u8 ", NULL),
	NOTE(THINNING, "factor:u8 ", NULL),
	NOTE(MARK, "pid:u8 tid:u8 ", describe_note_text),
	NOTE(KMSG, "level:u8 ", describe_note_text),
	NOTE(TRIGGER, "before:u8 after:u8 ", describe_note_text),
	NOTE(END, "samples:u8 lost:u8 ", NULL),
	NOTE(VITALS, "a:u8 b:u8 ", NULL),
	NOTE(CRASH, "kind:x8 number:u8 " IDS "ip:x8 sp:x8 addr:x8 code:d4 :-4 signal:u1 ", NULL),
	NOTE(CRASH_COUNT, "kind:x8 count:u8 last:u8 ", NULL),
	NOTE(EXITS, "status:x8 count:u8 pid:d4 ppid:d4 in_a_row:u4 :-20 comm:s ", NULL),
	NOTE(WAIT_GAP, "from:u8 to:u8 ", NULL),
	NOTE(ARGUMENT, "tid:d4 kind:u4 pointer:x8 ", describe_note_text),
	NOTE(KEPT_SPAN, "size:u8 ago_ms:u4 weight:u4 " IDS "depth:u1 is_counter:u1 ", NULL),
	NOTE(APP_GONE, "pid:u8 alive_at:u8 ", NULL),
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(notes) == NOTE_TYPE_END - NOTE_EVENT, "each note needs a row");

struct body_field {
	const char *name;
	int name_length;
	char form;
	size_t offset, size;
};

const struct record_kind *record_kind(u32 type)
{
	static const struct record_kind unknown = { "UNKNOWN", "" };

	if (type < ARRAY_SIZE(kinds) && kinds[type].name)
		return &kinds[type];
	return type - NOTE_EVENT < ARRAY_SIZE(notes) ? &notes[type - NOTE_EVENT] : &unknown;
}

/* Steps @field, which starts zeroed, to the next one at @cursor. */
static bool next_field(const char **cursor, struct body_field *field)
{
	const char *colon = strchr(*cursor, ':');

	if (!colon)
		return false;
	*field = (struct body_field){ *cursor, (int)(colon - *cursor), colon[1],
				      field->offset + field->size };
	if (field->form != 's')
		field->size = strtoul(colon + 2, NULL, 10);
	*cursor = strchr(colon, ' ') + 1;
	return true;
}

static bool has_fields(const struct record_kind *kind, const struct record *record)
{
	struct body_field field = { 0 };

	for (const char *cursor = kind->fields; next_field(&cursor, &field);)
		if (field.form == 's' && !record_string(record, field.offset))
			return false;
	return field.offset + field.size <= record->body.size;
}

void sideband_act(struct session *session, const struct record *record)
{
	const struct record_kind *kind = record_kind(record->type);

	if (kind->act && has_fields(kind, record))
		kind->act(session, record);
}

void append_hex(GString *text, const u8 *bytes, size_t size)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < size; i++) {
		g_string_append_c(text, digits[bytes[i] >> 4]);
		g_string_append_c(text, digits[bytes[i] & 0xf]);
	}
}

static void describe_field(const struct body_field *field, const u8 *bytes, GString *text)
{
	u64 value = load_bytes(bytes, min(field->size, sizeof(value)));

	g_string_append_printf(text, " %.*s=", field->name_length, field->name);
	if (field->form == 's')
		g_string_append(text, printable((const char *)bytes, SIZE_MAX));
	else if (field->form == 'b')
		append_hex(text, bytes, field->size);
	else if (field->form == 'd')
		g_string_append_printf(text, "%d", (s32)value);
	else
		g_string_append_printf(text, field->form == 'x' ? "0x%llx" : "%llu", value);
}

/* The table counts the parts of a note's two numbers from their low ends. */
static size_t place_of(const struct record *record, const struct body_field *field)
{
	if (CPU_IS_BIG_ENDIAN && record->type >= NOTE_EVENT && field->offset < sizeof(struct note))
		return field->offset ^ (sizeof(u64) - field->size);
	return field->offset;
}

void sideband_describe(struct session *session, const struct record *record, GString *text)
{
	const struct record_kind *kind = record_kind(record->type);
	struct body_field field = { 0 };

	if (!has_fields(kind, record)) {
		g_string_append(text, " (too short for its type)");
		return;
	}
	for (const char *cursor = kind->fields; next_field(&cursor, &field);)
		if (field.form != '-')
			describe_field(&field, record->body.at + place_of(record, &field), text);
	if (kind->describe_rest)
		kind->describe_rest(session, record, text);
}
