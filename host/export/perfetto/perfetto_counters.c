// SPDX-License-Identifier: MIT
/* Counter tracks: those of applications, and the vitals. A value is written when it changes. */
#include "core/vitals/vitals_codec.h"
#include "host/export/perfetto/perfetto_writer.h"
#include "host/symbols/intern.h"

#define COUNTER_NAME_MAX (4 * VITALS_NAME_SIZE + 64)

/* What only grows is shown as a rate. A scale is from the vitals' unit, or that a second. */
static const struct {
	const char *name, *rate_name;
	double scale, rate_scale;
} units[] = {
	[UNIT_COUNT] = { NULL, "/s", 1, 1 },	    [UNIT_BYTES] = { "bytes", "bytes/s", 1, 1 },
	[UNIT_MS] = { "s", "%", 1e-3, 0.1 },	    [UNIT_MILLI] = { NULL, "/s", 1e-3, 1e-3 },
	[UNIT_MILLICELSIUS] = { "°C", NULL, 1e-3 }, [UNIT_KHZ] = { "Hz", NULL, 1e3 },
	[UNIT_STATE] = { NULL, NULL, 1 },
};

struct row_tracks {
	struct vitals_row row; /* as it was last read */
	u64 time;
	u64 uuids[VITALS_COLUMNS_MAX];
	double shown[VITALS_COLUMNS_MAX];
};

struct vitals_tracks {
	GTree *rows;	  /* of struct row_tracks, by its row */
	u64 time, uptime; /* of the reading before, or 0 */
	struct vitals reading;
	struct vitals_decoder decoder;
};

static u64 track_of(struct perfetto *perfetto, struct owner *owner, const char *name,
		    const char *unit, u64 time)
{
	GByteArray *packet = perfetto->packet;
	size_t track, counter;
	u64 uuid;

	owner->counters = owner->counters ?:
				  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	uuid = GPOINTER_TO_SIZE(g_hash_table_lookup(owner->counters, name));
	if (uuid)
		return uuid;
	uuid = ++perfetto->last_uuid;
	g_hash_table_insert(owner->counters, g_strdup(name), GSIZE_TO_POINTER(uuid));
	track = packet_open_track(perfetto, max(time, owner->named_at), uuid, owner->uuid);
	pb_string(packet, DESCRIPTOR_NAME, name);
	counter = pb_begin(packet, DESCRIPTOR_COUNTER);
	/* Older versions know no unit by its name. */
	if (!g_strcmp0(unit, "bytes"))
		pb_number(packet, COUNTER_UNIT, COUNTS_BYTES);
	else if (unit)
		pb_string(packet, COUNTER_UNIT_NAME, unit);
	pb_end(packet, counter);
	packet_close(perfetto, track, NULL);
	return uuid;
}

static void put_value(struct perfetto *perfetto, u64 uuid, u64 time, double value)
{
	size_t event = packet_open_event(perfetto, time, uuid, TYPE_COUNTER);

	pb_double(perfetto->packet, EVENT_VALUE, value);
	packet_close(perfetto, event, NULL);
}

void counters_put_value(struct perfetto *perfetto, const struct app_value *value)
{
	u32 pid = owner_of_thread(perfetto, &value->task, value->time)->pid;
	struct owner *process = owner_of_process(perfetto, pid, NULL, value->time);

	put_value(perfetto, track_of(perfetto, process, value->name, NULL, value->time),
		  value->time, value->value);
}

/* Named as in a rule or a selector. A process's own tracks need not say whose they are. */
static u64 track_of_column(struct perfetto *perfetto, const struct vitals_row *row, u32 column,
			   u64 time)
{
	const struct vitals_schema *schema = &vitals_schemas[row->table];
	const struct vitals_column *about = &schema->columns[column];
	struct owner *owner = &perfetto->whole;
	BUF(name, COUNTER_NAME_MAX);

	buf_puts(&name, schema->name);
	if (row->table == VITALS_PROCESS)
		owner = owner_of_process(perfetto, row->id, printable(row->name, VITALS_NAME_SIZE),
					 time);
	else if (row->table == VITALS_CPU)
		buf_printf(&name, "[%u]", row->id);
	else if (row->table > VITALS_CPU)
		buf_printf(&name, row->id ? "[%s %u]" : "[%s]", row->name, row->id);
	buf_printf(&name, ".%s", about->name);
	return track_of(perfetto, owner, name.text,
			about->kind == KIND_COUNTER ? units[about->unit].rate_name :
						      units[about->unit].name,
			time);
}

/* Most of a process's values are 0 throughout, and get no track. */
static void show(struct perfetto *perfetto, struct row_tracks *tracks, const struct vitals_row *row,
		 u32 column, u64 time, double value)
{
	if (value == tracks->shown[column] &&
	    (tracks->uuids[column] || row->table == VITALS_PROCESS))
		return;
	if (!tracks->uuids[column])
		tracks->uuids[column] = track_of_column(perfetto, row, column, time);
	tracks->shown[column] = value;
	put_value(perfetto, tracks->uuids[column], time, value);
}

/* A rate is drawn over the time since the reading before, for which it holds. */
static void show_row(struct perfetto *perfetto, struct row_tracks *tracks,
		     const struct vitals_row *row)
{
	const struct vitals_schema *schema = &vitals_schemas[row->table];
	u32 nr_columns = row->table == VITALS_PROCESS ? PROCESS_PARENT : schema->nr_columns;
	u64 now = perfetto->session->time;

	for (u32 i = row->table == VITALS_SYSTEM ? SYSTEM_LOAD : 0; i < nr_columns; i++) {
		const struct vitals_column *about = &schema->columns[i];
		double value = (double)row->values[i], before = (double)tracks->row.values[i];

		if (!vitals_has(row, i))
			continue;
		if (about->kind != KIND_COUNTER)
			show(perfetto, tracks, row, i, now, value * units[about->unit].scale);
		else if (vitals_has(&tracks->row, i) && value >= before && now > tracks->time)
			show(perfetto, tracks, row, i, tracks->time,
			     (value - before) * units[about->unit].rate_scale * NSEC_PER_SEC /
				     (double)(now - tracks->time));
		if (row->table == VITALS_PROCESS && vitals_has(row, PROCESS_END))
			show(perfetto, tracks, row, i, now, 0);
	}
}

static struct row_tracks *tracks_of_row(struct vitals_tracks *vitals, const struct vitals_row *row)
{
	struct row_tracks *tracks = g_tree_lookup(vitals->rows, row);

	if (tracks)
		return tracks;
	tracks = g_new0(struct row_tracks, 1);
	tracks->row = *row;
	tracks->time = vitals->time;
	memset(tracks->row.values, 0, sizeof(tracks->row.values));
	/* Only a process that has started since the reading before is known to have had zeros. */
	if (row->table != VITALS_PROCESS || !vitals->time || row->start < vitals->uptime)
		tracks->row.present = 0;
	g_tree_insert(vitals->rows, &tracks->row, tracks);
	return tracks;
}

static void take_row(struct perfetto *perfetto, const struct vitals_row *row)
{
	struct row_tracks *tracks = tracks_of_row(perfetto->vitals, row);
	const struct session *session = perfetto->session;
	bool is_process = row->table == VITALS_PROCESS;
	struct task process = { row->id, row->id,
				is_process ? printable(row->name, VITALS_NAME_SIZE) : NULL, true };

	if (filter_admits(session, session->time, is_process ? &process : NULL,
			  row->table == VITALS_CPU ? row->id : UNKNOWN_ID)) {
		if (is_process && strcmp(row->name, tracks->row.name))
			owner_of_process(perfetto, row->id, process.comm, session->time);
		show_row(perfetto, tracks, row);
	}
	tracks->row = *row;
	tracks->time = session->time;
	if (is_process && vitals_has(row, PROCESS_END))
		g_tree_remove(perfetto->vitals->rows, row);
}

static int compare_rows(const void *a, const void *b, void *unused)
{
	return vitals_compare(a, b);
}

void counters_put_vitals(struct perfetto *perfetto, const struct record *record)
{
	struct vitals_tracks *vitals = perfetto->vitals;
	size_t size;
	const struct note *note = note_of(record, &size);

	if (!vitals) {
		vitals = perfetto->vitals = g_new0(struct vitals_tracks, 1);
		vitals->rows = g_tree_new_full(compare_rows, NULL, NULL, g_free);
	}
	if (!note || vitals_decode(&vitals->decoder, note->a, note->b, note->data, size,
				   &vitals->reading) <= 0)
		return;
	for (u32 i = 0; i < vitals->reading.nr_rows; i++)
		take_row(perfetto, &vitals->reading.rows[i]);
	vitals->time = perfetto->session->time;
	vitals->uptime = vitals_value(&vitals->reading, VITALS_SYSTEM, SYSTEM_UPTIME);
}

void vitals_tracks_free(struct vitals_tracks *vitals)
{
	g_tree_unref(vitals->rows);
	g_free(vitals);
}
