// SPDX-License-Identifier: MIT
#include "host/summary/evidence.h"

#include "host/sched/scheduler.h"
#include "host/summary/crash_evidence.h"
#include "host/symbols/intern.h"

#define LINE_SIZE_MAX 1024

struct gathering {
	struct evidence *evidence;
	struct series_reader *reader;
	struct crash_reader *crashes;
	u64 began;  /* the time of the recording's first NOTE_INFO */
	u64 logged; /* that of the latest line that an earlier recording of this boot has */
};

static void take_line(struct evidence *evidence, const struct session *session,
		      const struct annotation *annotation)
{
	struct log_line line = { { session_recording(session)->number, session->time },
				 .level = min(annotation->value, UINT8_MAX) };
	BUF(text, LINE_SIZE_MAX);
	const char *end;

	if (evidence->log->len >= LOG_LINES_MAX) {
		evidence->lines_left_out++;
		return;
	}
	buf_printf(&text, "%.*s", (int)annotation->text_size, annotation->text);
	/* The limit may have cut a character in two. */
	g_utf8_validate(text.text, -1, &end);
	line.text = g_string_chunk_insert_len(evidence->texts, text.text, end - text.text);
	g_array_append_val(evidence->log, line);
}

static void take_exits(struct evidence *evidence, const struct session *session,
		       const struct record *record)
{
	struct logged_exits each = { .index = session->recording };
	u32 number = session_recording(session)->number;

	if (session->is_repeat || !exits_read(session, record, &each.exits))
		return;
	each.first = (struct moment){ number, each.exits.times.first };
	each.last = (struct moment){ number, each.exits.times.last };
	if (evidence->exits->len < LOG_LINES_MAX)
		g_array_append_val(evidence->exits, each);
	else
		evidence->lines_left_out++;
}

static void date_exits(struct evidence *evidence, const struct session *session)
{
	for (u32 i = evidence->exits->len; i-- && session_is_dated(session);) {
		struct logged_exits *each = &g_array_index(evidence->exits, struct logged_exits, i);

		if (each->index != session->recording)
			break;
		each->first.date = session_wall_time(session, each->first.time);
		each->last.date = session_wall_time(session, each->last.time);
	}
}

static void watch(void *context, struct session *session, const struct record *record)
{
	struct gathering *gathering = context;
	struct annotation annotation;

	series_reader_take(gathering->reader, session, record);
	crash_reader_take(gathering->crashes, session, record);
	take_exits(gathering->evidence, session, record);
	if (record->type == NOTE_INFO && !gathering->began)
		gathering->began = session->time;
	if (session->is_repeat || !annotation_read(record, &annotation))
		return;
	if (annotation.kind == ANNOTATION_KMSG)
		take_line(gathering->evidence, session, &annotation);
	else if (annotation.kind == ANNOTATION_LOGBOOK_LOSS)
		gathering->evidence->lines_left_out += annotation.value;
}

/* A recorder that starts again within a boot may read the log from its start once more. */
static void finish_lines(struct gathering *gathering, const struct session *session, u32 first)
{
	GArray *log = gathering->evidence->log;
	u64 logged = chronicle_starts_boot(&gathering->evidence->chronicle, session->recording) ?
			     0 :
			     gathering->logged;
	u32 kept = first;

	for (u32 i = first; i < log->len; i++) {
		struct log_line line = g_array_index(log, struct log_line, i);

		if (session_is_dated(session))
			line.at.date = session_wall_time(session, line.at.time);
		line.is_from_before = line.at.time < gathering->began;
		if (line.at.time >= logged)
			g_array_index(log, struct log_line, kept++) = line;
	}
	gathering->logged = log->len > first ? session->extent.last : logged;
	g_array_set_size(log, kept);
}

static int read_recording(struct gathering *gathering, unsigned int index, struct dating *dating)
{
	struct evidence *evidence = gathering->evidence;
	GArray *readings = evidence->vitals->readings;
	u32 first_line = evidence->log->len, first_reading = readings->len;
	g_autoptr(session_t) session = NULL;
	int error;

	gathering->began = 0;
	gathering->reader = series_reader_open(evidence->vitals);
	gathering->crashes = crash_reader_open();
	error = session_open_dated(&session, evidence->chronicle.input, index, dating,
				   &(struct watcher){ watch, gathering });
	series_reader_close(gathering->reader, session);
	crash_reader_close(gathering->crashes, session, evidence);
	if (error)
		return error;
	chronicle_add(&evidence->chronicle, session);
	finish_lines(gathering, session, first_line);
	date_exits(evidence, session);
	for (u32 i = first_reading; i < readings->len && !session_is_dated(session); i++)
		g_array_index(readings, struct reading_time, i).date = 0;
	evidence->has_samples[index] = session->totals.samples;
	evidence->has_waits[index] = session_has_waits(session) || session_has_switches(session);
	evidence->lost += session->totals.lost;
	evidence->gaps += session->totals.gaps;
	evidence->damaged_bytes += session->totals.damaged_bytes;
	return 0;
}

int moment_compare(struct moment a, struct moment b)
{
	return compare(a.recording, b.recording) ?: compare(a.time, b.time);
}

static int by_moment(const void *a, const void *b)
{
	return moment_compare(((const struct log_line *)a)->at, ((const struct log_line *)b)->at);
}

static void index_vitals(struct evidence *evidence)
{
	const struct vitals_series *vitals = evidence->vitals;

	evidence->seconds = g_new(double, vitals->readings->len);
	for (u32 i = 0; i < vitals->readings->len; i++) {
		evidence->observed += (double)series_time(vitals, i)->span / 1000;
		evidence->seconds[i] = evidence->observed;
	}
	for (u32 table = 0; table < VITALS_TABLES; table++) {
		evidence->tables[table] = g_ptr_array_new();
		for (u32 i = 0; i < vitals->subjects->len; i++) {
			struct subject *subject = vitals->subjects->pdata[i];

			if (subject->row.table == table)
				g_ptr_array_add(evidence->tables[table], subject);
		}
		g_ptr_array_add(evidence->tables[table], NULL);
	}
}

int evidence_read(struct evidence *evidence, char *const *paths)
{
	struct gathering gathering = { evidence };
	struct dating dating = {};
	struct input *input = NULL;
	int error = input_open_all(paths, &input);

	*evidence = (struct evidence){ paths[0], paths };
	if (error)
		return error;
	chronicle_init(&evidence->chronicle, input);
	evidence->has_samples = g_new0(bool, input->nr_recordings);
	evidence->has_waits = g_new0(bool, input->nr_recordings);
	evidence->vitals = series_new();
	evidence->log = g_array_new(false, false, sizeof(struct log_line));
	evidence->crashes = g_array_new(false, false, sizeof(struct caught_crash));
	evidence->texts = g_string_chunk_new(64 * KIB);
	evidence->exits = g_array_new(false, false, sizeof(struct logged_exits));
	for (unsigned int i = 0; i < input->nr_recordings && !error; i++)
		error = read_recording(&gathering, i, &dating);
	g_array_sort(evidence->log, by_moment);
	index_vitals(evidence);
	return error;
}

void evidence_clear(struct evidence *evidence)
{
	if (!evidence->chronicle.input)
		return;
	input_close(evidence->chronicle.input);
	chronicle_clear(&evidence->chronicle);
	for (u32 table = 0; table < VITALS_TABLES; table++)
		g_ptr_array_unref(evidence->tables[table]);
	series_free(evidence->vitals);
	g_array_unref(evidence->log);
	g_array_unref(evidence->crashes);
	g_string_chunk_free(evidence->texts);
	g_array_unref(evidence->exits);
	g_free(evidence->has_samples);
	g_free(evidence->has_waits);
	g_free(evidence->seconds);
}

struct moment moment_of_reading(const struct evidence *evidence, u32 reading)
{
	const struct reading_time *when = series_time(evidence->vitals, reading);

	return (struct moment){ when->recording, when->time, when->date };
}

static int run_holds(const void *key, const void *element)
{
	u32 reading = *(const u32 *)key;
	const struct run *run = element;

	return (reading > run->last) - (reading < run->first);
}

s64 subject_value(const struct subject *subject, u32 column, u32 reading)
{
	const GArray *runs = subject->series[column];
	const struct run *run =
		runs ? bsearch(&reading, runs->data, runs->len, sizeof(*run), run_holds) : NULL;

	return run ? run->value : 0;
}

s64 evidence_memory(const struct evidence *evidence, u32 reading)
{
	for_each_subject(memory, evidence, VITALS_MEMORY)
		if (subject_value(memory, MEMORY_TOTAL, reading))
			return subject_value(memory, MEMORY_TOTAL, reading);
	return 0;
}
