// SPDX-License-Identifier: MIT
/*
 * A Perfetto trace, in the packets of Perfetto's own recorders, so that its scheduler views, flame
 * graphs and SQL tables work. It keeps something for each task and frame, and nothing for a record.
 */
#include "core/lib/message.h"
#include "host/export/export.h"
#include "host/export/perfetto/perfetto_writer.h"

struct joining {
	struct perfetto perfetto;
	/* The end of the last recording that showed anything: by its clock, and its date or 0. */
	u64 last, last_date;
	bool has_clocks;
};

static void take_span(void *perfetto, const struct track_group *group, enum track_kind kind,
		      const struct span *span)
{
	slices_put(perfetto, owner_of_group(perfetto, group, span->start), kind, *span);
}

static void take_kept_span(void *perfetto, const struct track_group *group, const struct span *span)
{
	slices_put_kept(perfetto, owner_of_group(perfetto, group, span->start), span);
}

static void take_value(void *perfetto, const struct app_value *value)
{
	counters_put_value(perfetto, value);
}

static bool take_occurrence(void *perfetto, const struct occurrence *occurrence)
{
	return samples_put(perfetto, occurrence);
}

static bool take_interval(void *perfetto, const struct sched_interval *interval)
{
	return switches_put(perfetto, interval);
}

static void take_record(void *context, const struct record *record)
{
	struct perfetto *perfetto = context;
	const struct task_body *fork = record_fork(record);

	if (record->type == NOTE_VITALS)
		counters_put_vitals(perfetto, record);
	else if (fork)
		owners_end_thread(perfetto, fork->tid, perfetto->session->time - 1);
}

static void finish(void *context)
{
	struct perfetto *perfetto = context;

	owners_flush(perfetto);
	g_clear_pointer(&perfetto->vitals, vitals_tracks_free);
}

static void add_clock(GByteArray *packet, unsigned int id, u64 time)
{
	size_t clock = pb_begin(packet, CLOCKS_CLOCK);

	pb_number(packet, CLOCK_ID, id);
	pb_number(packet, CLOCK_TIME, time);
	pb_end(packet, clock);
}

/* With this, Perfetto can show dates from @time on. */
static void put_clocks(struct perfetto *perfetto, u64 time, u64 date)
{
	GByteArray *packet = packet_begin(perfetto, MAIN_SEQUENCE, NEVER);
	size_t clocks = pb_begin(packet, PACKET_CLOCKS);

	add_clock(packet, CLOCK_OF_TRACE, time + perfetto->shift);
	add_clock(packet, CLOCK_OF_DATES, date);
	packet_close(perfetto, clocks, NULL);
}

static u64 date_at(const struct session *session, u64 time)
{
	return session_is_dated(session) ? session_wall_time(session, time) : 0;
}

static int add_session(void *context, struct session *session)
{
	struct joining *joining = context;
	struct perfetto *perfetto = &joining->perfetto;
	const struct track_sink sink = {
		.span = take_span,
		.kept_span = take_kept_span,
		.value = take_value,
		.occurrence = take_occurrence,
		.interval = take_interval,
		.record = take_record,
		.finish = finish,
		.context = perfetto,
	};
	u64 shift = perfetto->shift, nr_packets;
	struct period times;
	int error;

	filter_time_range(session, &times.first, &times.last);
	times = period_overlap(times, session->extent);
	/* Each boot counts its own tasks. */
	owners_end_all_threads(perfetto, joining->last + 1);
	nr_packets = perfetto->nr_packets;
	if (nr_packets)
		perfetto->shift += joining->last - times.first +
				   recordings_distance(joining->last_date,
						       date_at(session, times.first));
	perfetto->session = session;
	error = tracks_stream(session, &sink);
	if (perfetto->nr_packets == nr_packets) {
		perfetto->shift = shift;
		return error;
	}
	joining->last = times.last;
	joining->last_date = date_at(session, times.last);
	if (joining->last_date && !joining->has_clocks)
		put_clocks(perfetto, times.first, date_at(session, times.first));
	joining->has_clocks |= !!joining->last_date;
	return error;
}

static int write_perfetto(int argc, char **argv, FILE *out)
{
	g_autoptr(GByteArray) packet = g_byte_array_new();
	g_autoptr(GHashTable) threads = owner_table_new();
	g_autoptr(GHashTable) processes = owner_table_new();
	g_autoptr(GHashTable) cpus = owner_table_new();
	g_autoptr(GHashTable) profiles = profile_table_new();
	struct joining joining = { { out, packet, .threads = threads, processes, cpus, profiles } };
	int error = sessions_of_argument(argc, argv, add_session, &joining);

	owner_clear(&joining.perfetto.whole);
	return error ?: joining.perfetto.nr_packets ? 0 : tracks_refuse_empty(argv[0]);
}

static const struct export_format perfetto_format = {
	.name = "perfetto",
	.suffix = ".pftrace",
	.write_recordings = write_perfetto,
};
EXPORT_FORMAT(perfetto_format);
