// SPDX-License-Identifier: MIT
#include "tests/unit/support/read_back.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include "host/session/session_replay.h"

#include <cmocka.h>

static struct read_back back;

static int take_record(void *unused, const struct record *record)
{
	size_t size;
	const struct note *note = note_of(record, &size);

	if (note && record->type < NOTE_TYPE_END)
		notes_read(&back, record->type)++;
	if (note && record->type == NOTE_LOSS && note->b < NR_LOSS_CAUSES)
		back.losses[note->b] += note->a;
	return 0;
}

static int take_sample(void *name, const struct occurrence *occurrence)
{
	const struct sample *sample = occurrence->sample;
	struct read_sample read = { sample->time, sample->addr, sample->ip, occurrence->count };

	assert_string_equal(occurrence->task->comm, name);
	if (occurrence->event->layout.event)
		return 0;
	if (back.samples->len)
		assert_true(read.number > last_read(&back)->number);
	back.runs += !back.samples->len || read.number != last_read(&back)->number + 1;
	back.weight += read.weight;
	g_array_append_val(back.samples, read);
	return 0;
}

static void start_afresh(void)
{
	if (back.samples) {
		g_array_unref(back.samples);
		g_string_free(back.warnings, true);
	}
	back = (struct read_back){ g_array_new(false, false, sizeof(struct read_sample)) };
	back.warnings = g_string_new("");
}

const struct read_back *read_back(const GByteArray *bytes, u32 id)
{
	g_autofree char *name = g_strdup_printf("device%u", id);
	g_autoptr(session_t) session = NULL;
	struct input *input;

	start_afresh();
	assert_int_equal(input_from_bytes(name, bytes->data, bytes->len, &input), 0);
	assert_int_equal(input->nr_recordings, 1);
	assert_int_equal(session_from_input(&session, input, 0, NULL), 0);
	input_close(input);
	assert_int_equal(
		session_replay(session, &(struct replay){ take_record, take_sample, name }), 0);
	back.lost = session->totals.lost;
	back.damaged_bytes = session->totals.damaged_bytes;
	back.is_complete = session->totals.complete;
	back.is_wrapped = session->totals.wrapped;
	g_string_append(back.warnings, session_info(session, "notice") ?: "");
	return &back;
}

const struct read_back *read_back_logbook(const GByteArray *bytes, u32 id, u64 *size)
{
	g_autoptr(GByteArray) logbook = g_byte_array_new();
	struct block_header header;

	for (u32 at = 0; at < bytes->len; at += sizeof(header) + header.size) {
		memcpy(&header, bytes->data + at, sizeof(header));
		if (block_tier(header.flags) == BLOCK_LOGBOOK)
			g_byte_array_append(logbook, bytes->data + at,
					    sizeof(header) + header.size);
	}
	*size = logbook->len;
	return read_back(logbook, id);
}
