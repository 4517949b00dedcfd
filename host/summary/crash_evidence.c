// SPDX-License-Identifier: MIT
#include "host/summary/crash_evidence.h"

#include "core/lib/byte_order.h"
#include "host/symbols/intern.h"

struct sighting {
	u64 kind, number, time;
	bool is_count;
	struct record record; /* with a copy of its body, or with none */
};

struct kind {
	u64 kind;
	u64 counted, announced; /* the highest number with a known crash, and at all */
	struct crash_identity identity;
};

struct crash_reader {
	GPtrArray *sightings;
	u32 nr_whole;
};

static void sighting_free(void *data)
{
	struct sighting *sighting = data;

	keep_account(-(s64)(sizeof(*sighting) + sighting->record.body.size));
	g_free((void *)sighting->record.body.at);
	g_free(sighting);
}

struct crash_reader *crash_reader_open(void)
{
	struct crash_reader *reader = g_new0(struct crash_reader, 1);

	reader->sightings = g_ptr_array_new_with_free_func(sighting_free);
	return reader;
}

void crash_reader_take(struct crash_reader *reader, const struct session *session,
		       const struct record *record)
{
	bool is_count = record->type == NOTE_CRASH_COUNT;
	const struct note *note;
	struct sighting sighting;
	size_t size = 0;

	if ((!is_count && record->type != NOTE_CRASH) || session->is_repeat)
		return;
	note = note_of(record, &size);
	if (!note || size < sizeof(u64))
		return;
	sighting = (struct sighting){ note->a, note->b, session->time, is_count };
	if (is_count) {
		sighting.time = min(load_bytes(note->data, sizeof(u64)), session->time);
	} else if (note->b == 1 || reader->nr_whole++ < CRASHES_UNWOUND_MAX) {
		sighting.record = *record;
		sighting.record.layout = &synthesized_layout;
		sighting.record.body.at = g_memdup2(record->body.at, record->body.size);
	}
	keep_account((s64)(sizeof(sighting) + sighting.record.body.size));
	g_ptr_array_add(reader->sightings, g_memdup2(&sighting, sizeof(sighting)));
}

static struct kind *kind_of(GHashTable *kinds, u64 id)
{
	struct kind *kind = g_hash_table_lookup(kinds, &id);

	if (!kind) {
		kind = g_new0(struct kind, 1);
		kind->kind = id;
		g_hash_table_add(kinds, kind);
	}
	return kind;
}

static void add(struct evidence *evidence, struct session *session, struct kind *kind,
		const struct sighting *sighting)
{
	struct caught_crash caught = { { session_recording(session)->number, sighting->time } };
	struct crash crash;

	if (crash_read(&crash, session, &sighting->record))
		kind->identity = crash_identify(session, &crash);
	/* The device has forgotten the kind, and starts again. */
	if (!sighting->is_count && sighting->number <= kind->counted)
		kind->counted = 0;
	kind->announced = sighting->number;
	if (!kind->identity.key || sighting->number <= kind->counted)
		return;
	caught.count = min(sighting->number - kind->counted, UINT32_MAX);
	caught.identity = kind->identity;
	if (session_is_dated(session))
		caught.at.date = session_wall_time(session, caught.at.time);
	kind->counted = sighting->number;
	g_array_append_val(evidence->crashes, caught);
}

static void note_unknown(void *id, void *value, void *context)
{
	const struct kind *kind = value;
	struct evidence *evidence = context;

	if (!kind->identity.key)
		evidence->lines_left_out += kind->announced;
}

void crash_reader_close(struct crash_reader *reader, struct session *session,
			struct evidence *evidence)
{
	g_autoptr(GHashTable) kinds = number_table_new(g_free);

	for (u32 i = 0; session && i < reader->sightings->len; i++) {
		const struct sighting *sighting = reader->sightings->pdata[i];

		add(evidence, session, kind_of(kinds, sighting->kind), sighting);
	}
	g_hash_table_foreach(kinds, note_unknown, evidence);
	g_ptr_array_unref(reader->sightings);
	g_free(reader);
}
