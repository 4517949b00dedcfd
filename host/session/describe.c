// SPDX-License-Identifier: MIT
#include "host/session/describe.h"

#include <string.h>
#include <sys/mman.h>

#include "core/lib/buf.h"
#include "host/session/machine.h"

static const u64 *words_of(const struct record *record)
{
	return (const u64 *)record->body.at;
}

void describe_comm(struct session *session, const struct record *record, GString *text)
{
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
		g_string_append(text, " exec");
}

void describe_mmap2(struct session *session, const struct record *record, GString *text)
{
	const struct mmap2_body *body = (const void *)record->body.at;
	const union file_id *file = &body->file;

	g_string_append_printf(text, " prot=%c%c%c%c", body->prot & PROT_READ ? 'r' : '-',
			       body->prot & PROT_WRITE ? 'w' : '-',
			       body->prot & PROT_EXEC ? 'x' : '-',
			       body->flags & MAP_SHARED ? 's' : 'p');
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		g_string_append(text, " build_id=");
		append_hex(text, file->build_id, min(file->build_id_size, BUILD_ID_MAX));
	} else {
		g_string_append_printf(text, " device=%02x:%02x inode=%llu generation=%llu",
				       file->major, file->minor, file->inode, file->generation);
	}
}

void describe_switch(struct session *session, const struct record *record, GString *text)
{
	g_string_append(text, record->misc & PERF_RECORD_MISC_SWITCH_OUT ? " out" : " in");
	if (record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		g_string_append(text, " preempted");
}

void describe_namespaces(struct session *session, const struct record *record, GString *text)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	const u64 *pairs = words_of(record) + 2;
	u64 count = min(words_of(record)[1], record->body.size / (2 * sizeof(u64)) - 1);

	for (u64 i = 0; i < count; i++)
		g_string_append_printf(text, " %s_ns=%llu/0x%llx",
				       i < ARRAY_SIZE(names) ? names[i] : "other", pairs[2 * i],
				       pairs[2 * i + 1]);
}

void describe_read(struct session *session, const struct record *record, GString *text)
{
	for (size_t i = 1; i < record->body.size / sizeof(u64); i++)
		g_string_append_printf(text, i == 1 ? " values=%llu" : ",%llu",
				       words_of(record)[i]);
}

void describe_aux(struct session *session, const struct record *record, GString *text)
{
	static const char *const flags[] = { "truncated", "overwrite", "partial", "collision" };

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (words_of(record)[2] & BIT(i))
			g_string_append_printf(text, " %s", flags[i]);
}

void describe_aux_output(struct session *session, const struct record *record, GString *text)
{
	const struct event *event = machine_aux_event(session->machine, words_of(record)[0]);

	if (event)
		g_string_append_printf(text, " event=%s", event->name);
}

void describe_ksymbol(struct session *session, const struct record *record, GString *text)
{
	const struct ksymbol_body *body = (const void *)record->body.at;

	g_string_append(text, body->flags & 1 ? " unregistered" : " registered");
}

void describe_bpf_event(struct session *session, const struct record *record, GString *text)
{
	u16 type = *(const u16 *)record->body.at;

	if (type == 1 || type == 2)
		g_string_append(text, type == 1 ? " loaded" : " unloaded");
}

void describe_text_poke(struct session *session, const struct record *record, GString *text)
{
	const struct text_poke_body *poke = text_poke_of(record);
	const struct frame *frame;

	if (!poke)
		return;
	frame = session_frame(session, NULL, poke->address);
	if (frame->named)
		g_string_append_printf(text, " in=%s+0x%llx", frame->function, frame->offset);
	g_string_append(text, " old=");
	append_hex(text, poke->bytes, poke->old_size);
	g_string_append(text, " new=");
	append_hex(text, poke->bytes + poke->old_size, poke->new_size);
}

/* Not printable(), which would keep every text for good. */
static void append_quoted(GString *text, const char *name, const char *bytes, size_t size)
{
	BUF(quoted, 4 * NOTE_DATA_MAX);

	buf_printf(&quoted, " %s=\"%.*s\"", name, (int)size, bytes);
	g_string_append(text, quoted.text);
}

void describe_note_text(struct session *session, const struct record *record, GString *text)
{
	size_t size;
	const struct note *note = note_of(record, &size);

	if (note)
		append_quoted(text, "text", note->data, size);
}

void describe_note_file(struct session *session, const struct record *record, GString *text)
{
	size_t size;
	const struct note *note = note_of(record, &size);

	if (note)
		append_quoted(text, "name", note->data, size);
}

void describe_note_event(struct session *session, const struct record *record, GString *text)
{
	const struct perf_event_attr *attr;
	u64 index = words_of(record)[0];

	if (index >= session->nr_events)
		return;
	attr = &session->events[index].attr;
	g_string_append_printf(
		text,
		" name=%s type=%u config=0x%llx %s=%llu sample_type=0x%llx read_format=0x%llx",
		session->events[index].name, attr->type, attr->config,
		attr->freq ? "freq" : "period", attr->sample_period, attr->sample_type,
		attr->read_format);
}
