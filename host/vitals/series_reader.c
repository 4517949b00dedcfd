// SPDX-License-Identifier: MIT
/* A session's NOTE_VITALS, into series. */
#include "core/vitals/vitals_codec.h"
#include "host/session/session_replay.h"
#include "host/symbols/intern.h"
#include "host/vitals/series.h"

struct series_reader {
	struct vitals_series *all;
	struct session *session; /* of a replay */
	u32 nr_before;		 /* the readings of earlier recordings */
	GHashTable *subjects;	 /* of this recording; the key is the subject's row */
	GPtrArray *in_order;
	/* Those of the reading before and of this one, as their rows are ordered. */
	GPtrArray *before, *now;
	u32 cursor;	 /* in the first */
	u64 first, last; /* the times that the filters admit */

	bool has_before; /* the rest describes the reading before */
	u64 time, uptime;
	u32 left_out[VITALS_TABLES];

	struct vitals reading;
	struct vitals_decoder decoder;
};

static guint row_hash(const void *key)
{
	const struct vitals_row *row = key;
	u64 identity[] = { row->table, row->id,
			   row->table == VITALS_PROCESS ?
				   row->start :
				   hash_bytes(row->name, strlen(row->name)) };

	return hash_bytes(identity, sizeof(identity));
}

static gboolean row_equal(const void *a, const void *b)
{
	return !vitals_compare(a, b);
}

/* Whether all that a new row has counted was counted since the reading before. */
static bool began_at_zero(const struct series_reader *reader, const struct vitals_row *row)
{
	if (row->table == VITALS_PROCESS)
		return reader->has_before && row->start >= reader->uptime;
	/* These two are not read until they have been used. */
	return reader->has_before && !reader->left_out[row->table] &&
	       (row->table == VITALS_DISK || row->table == VITALS_NET);
}

static struct subject *subject_of(struct series_reader *reader, const struct vitals_row *row)
{
	struct subject *subject;

	while (reader->cursor < reader->before->len) {
		int order;

		subject = reader->before->pdata[reader->cursor];
		order = vitals_compare(&subject->row, row);
		if (order > 0)
			break;
		reader->cursor++;
		if (!order)
			return subject;
	}
	subject = g_hash_table_lookup(reader->subjects, row);
	if (subject)
		return subject;
	keep_account(sizeof(*subject));
	subject = g_new0(struct subject, 1);
	subject->row = *row;
	if (began_at_zero(reader, row))
		memset(subject->row.values, 0, sizeof(subject->row.values));
	g_hash_table_insert(reader->subjects, &subject->row, subject);
	g_ptr_array_add(reader->in_order, subject);
	return subject;
}

/* Most values stay as they are, so a run is told where it ends only when it does. */
static void end_runs(struct subject *subject, u32 columns)
{
	for (columns &= subject->open; columns; columns &= columns - 1) {
		u32 column = __builtin_ctz(columns);
		GArray *runs = subject->series[column];

		g_array_index(runs, struct run, runs->len - 1).last = subject->seen;
		subject->open &= ~(1u << column);
	}
}

static void take_row(struct series_reader *reader, const struct vitals_row *row, bool is_wanted)
{
	const struct vitals_schema *schema = &vitals_schemas[row->table];
	struct subject *subject = subject_of(reader, row);
	u32 reading = reader->all->readings->len - 1, changed = 0;
	u64 busy = 0, busy_growth = 0;

	g_ptr_array_add(reader->now, subject);
	memcpy(subject->row.name, row->name, sizeof(row->name));
	if (!is_wanted || subject->seen + 1 != reading)
		end_runs(subject, ~0u);
	if (memcmp(row->values, subject->row.values, sizeof(row->values)))
		for (u32 i = 0; i < schema->nr_columns; i++)
			changed |= (u32)(row->values[i] != subject->row.values[i]) << i;
	end_runs(subject, changed | ~row->present);
	changed = row->present & ~subject->open & ((1u << schema->nr_columns) - 1);
	for (; changed; changed &= changed - 1) {
		u32 i = __builtin_ctz(changed);
		s64 value = row->values[i], old = subject->row.values[i], growth = 0;

		if (schema->columns[i].kind == KIND_COUNTER && vitals_has(&subject->row, i) &&
		    old >= 0 && value > old)
			growth = value - old;
		if (is_wanted)
			series_append(subject, i, reading, value, growth);
		subject->open |= (u32)is_wanted << i;
		vitals_set(&subject->row, i, value);
		busy_growth += i < CPU_IOWAIT ? growth : 0;
	}
	subject->seen = reading;
	if (!is_wanted || row->table != VITALS_CPU)
		return;
	for (u32 i = 0; i < CPU_IOWAIT; i++)
		busy += row->values[i];
	series_append(subject, CPU_BUSY, reading, (s64)busy, (s64)busy_growth);
}

static void take_rows(struct series_reader *reader, bool is_wanted)
{
	GPtrArray *spare = reader->before;

	reader->before = reader->now;
	reader->now = spare;
	reader->cursor = 0;
	g_ptr_array_set_size(reader->now, 0);
	for (u32 i = 0; i < reader->reading.nr_rows; i++)
		take_row(reader, &reader->reading.rows[i], is_wanted);
}

static void take_reading(struct series_reader *reader, const struct session *session)
{
	u64 time = session->time;
	const struct vitals *reading = &reader->reading;
	struct vitals_series *all = reader->all;
	struct reading_time when = {
		.time = time,
		.uptime = vitals_value(reading, VITALS_SYSTEM, SYSTEM_UPTIME),
		.recording = session_recording(session)->number,
	};
	/* A stretch between two readings gets the one that stands for it. */
	bool is_wanted = time >= reader->first &&
			 (time <= reader->last ||
			  (reader->has_before && reader->time < reader->last));

	if (reader->has_before && when.uptime > reader->uptime)
		when.span = when.uptime - reader->uptime;
	if (is_wanted) {
		keep_account(sizeof(when));
		g_array_append_val(all->readings, when);
		for (u32 i = 0; i < VITALS_TABLES; i++)
			all->left_out[i] = max(all->left_out[i], reading->left_out[i]);
	}
	all->nr_filtered += !is_wanted;
	take_rows(reader, is_wanted);
	reader->has_before = true;
	reader->time = time;
	reader->uptime = when.uptime;
	memcpy(reader->left_out, reading->left_out, sizeof(reader->left_out));
}

void series_reader_take(struct series_reader *reader, const struct session *session,
			const struct record *record)
{
	size_t size;
	const struct note *note = record->type == NOTE_VITALS ? note_of(record, &size) : NULL;
	int result = note ? vitals_decode(&reader->decoder, note->a, note->b, note->data, size,
					  &reader->reading) :
			    0;

	if (result > 0)
		take_reading(reader, session);
	reader->all->nr_unreadable += result < 0;
}

/* A process goes by its last name: the first may be that of the shell which started it. */
static void keep_if_wanted(const struct series_reader *reader, const struct session *session,
			   struct subject *subject)
{
	const struct vitals_row *row = &subject->row;
	BUF(name, 4 * VITALS_NAME_SIZE);
	bool has_values = false;

	end_runs(subject, ~0u);
	buf_printf(&name, "%s", row->name);
	subject->name = g_intern_string(name.text);
	for (u32 i = 0; i < ANY_COLUMN; i++)
		has_values |= !!subject->series[i];

	struct task task = { row->id, row->id, subject->name, true };

	if (has_values && session &&
	    filter_admits(session, reader->first, row->table == VITALS_PROCESS ? &task : NULL,
			  row->table == VITALS_CPU ? row->id : UNKNOWN_ID))
		g_ptr_array_add(reader->all->subjects, subject);
	else
		subject_free(subject);
}

struct series_reader *series_reader_open(struct vitals_series *all)
{
	struct series_reader *reader = g_new0(struct series_reader, 1);

	reader->all = all;
	reader->nr_before = all->readings->len;
	reader->subjects = g_hash_table_new(row_hash, row_equal);
	reader->in_order = g_ptr_array_new();
	reader->before = g_ptr_array_new();
	reader->now = g_ptr_array_new();
	reader->last = NEVER;
	return reader;
}

void series_reader_close(struct series_reader *reader, const struct session *session)
{
	struct vitals_series *all = reader->all;

	for (u32 i = reader->nr_before; session && i < all->readings->len; i++) {
		struct reading_time *when = &g_array_index(all->readings, struct reading_time, i);

		when->date = session_wall_time(session, when->time);
	}
	for (u32 i = 0; i < reader->in_order->len; i++)
		keep_if_wanted(reader, session, reader->in_order->pdata[i]);
	all->nr_recordings += all->readings->len > reader->nr_before;
	g_hash_table_unref(reader->subjects);
	g_ptr_array_unref(reader->in_order);
	g_ptr_array_unref(reader->before);
	g_ptr_array_unref(reader->now);
	g_free(reader);
}

static int take_record(void *context, const struct record *record)
{
	struct series_reader *reader = context;

	series_reader_take(reader, reader->session, record);
	return 0;
}

int series_read(struct vitals_series *all, struct session *session)
{
	struct series_reader *reader = series_reader_open(all);
	const struct replay replay = { .record = take_record,
				       .context = reader,
				       .stream_order = true };
	int error;

	reader->session = session;
	filter_time_range(session, &reader->first, &reader->last);
	error = session_replay(session, &replay);
	series_reader_close(reader, session);
	return error;
}
