// SPDX-License-Identifier: MIT
#include "core/recorder/tiers.h"

#include "core/recorder/emit.h"

/* A report should name an event that never fired, but hundreds of formats would be a waste. */
#define FEW_EVENTS 8
/* Each flush costs flash a page. A logbook is left on for years, and more so with detail in RAM. */
#define LOGBOOK_FLUSH_TIME (5 * NSEC_PER_SEC)
#define FLUSHES_PER_KEEP   60

static struct tiers *tiers_of(struct output *output)
{
	return container_of(output, struct tiers, output);
}

static struct logbook *logbook_of(const struct tiers *tiers)
{
	return IS_ENABLED(CONFIG_LOGBOOK) ? tiers->logbook : NULL;
}

static bool only_windows(const struct tiers *tiers)
{
	return IS_ENABLED(CONFIG_TRIGGERS) && tiers->window.only_windows;
}

static bool has_history(const struct tiers *tiers)
{
	return IS_ENABLED(CONFIG_TRIGGERS) && tiers->detail->history;
}

static int follow_traits(struct tiers *tiers)
{
	struct logbook *logbook = logbook_of(tiers);
	u64 time = tiers->writer->traits.flush_time ?: NSEC_PER_SEC;

	if (logbook && tiers->writer->has_sink)
		time = max(time,
			   min(only_windows(tiers) ? RAM_DETAIL_FLUSH_TIME : LOGBOOK_FLUSH_TIME,
			       logbook->keep / FLUSHES_PER_KEEP));
	tiers->output.flush_time = time;
	return logbook ? logbook_fit(logbook) : 0;
}

static int open_tiers(struct output *output, struct loop *loop)
{
	struct tiers *tiers = tiers_of(output);
	int error = writer_open(tiers->writer);

	if (error)
		return error;
	if (!only_windows(tiers) && tiers->writer->has_sink)
		tiers->detail->history = NULL;
	error = follow_traits(tiers);
	if (error)
		writer_close(tiers->writer, true);
	return error;
}

static void begin(struct output *output)
{
	struct tiers *tiers = tiers_of(output);
	struct recorder *detail = tiers->detail;

	if (only_windows(tiers))
		history_arm(detail->history);
	recorder_begin(detail);
	loop_for_each_event(event, detail->loop)
		if (event->attr.type != PERF_TYPE_TRACEPOINT ||
		    *detail->loop->nr_events <= FEW_EVENTS)
			emit_event(detail, event);
	if (logbook_of(tiers))
		logbook_begin(tiers->logbook);
	if (IS_ENABLED(CONFIG_VITALS) && tiers->vitals)
		tiers->vitals->recorder = logbook_of(tiers) ? tiers->logbook->recorder : detail;
	/* Last, since the kernel log may deliver lines meanwhile. */
	call_describers(detail, scan);
}

static void synthesize(struct output *output)
{
	struct recorder *detail = tiers_of(output)->detail;

	call_describers(detail, synthesize);
	recorder_add(detail, &(struct record){ .type = PERF_RECORD_FINISHED_INIT });
}

static void put(struct output *output, struct record *record)
{
	struct tiers *tiers = tiers_of(output);

	if (IS_ENABLED(CONFIG_TRIGGERS) && tiers->window.state == WINDOW_OPEN)
		window_advance(&tiers->window);
	recorder_put(tiers->detail, record);
	/* Second, as it rounds times more coarsely. */
	if (logbook_of(tiers))
		logbook_put(tiers->logbook, record);
}

void tiers_fire(void *context, const char *cause, const char *reason, u64 lasted)
{
	struct tiers *tiers = context;
	struct window *window = &tiers->window;
	u64 before = window_fire(window, cause, lasted);
	struct note_storage storage;
	struct record record;

	note_build(&record, &storage, NOTE_TRIGGER, tiers->detail->loop->time, before,
		   window->after, reason, strlen(reason));
	put(&tiers->output, &record);
	if (IS_ENABLED(CONFIG_ON_INCIDENT) && tiers->fired)
		tiers->fired(cause, reason);
}

static void put_vitals(struct output *output, const struct vitals *reading)
{
	struct tiers *tiers = tiers_of(output);

	tiers->readings++;
	if (IS_ENABLED(CONFIG_TRIGGERS))
		window_advance(&tiers->window);
	if (logbook_of(tiers))
		logbook_put_vitals(tiers->logbook, reading);
	else
		vitals_notes_put(tiers->vitals, reading);
}

/* The names that a closed window lacks are stored with it. */
static void emit_found(struct tiers *tiers)
{
	struct lookups *lookups = tiers->lookups;
	struct window *window = &tiers->window;
	bool is_addition = only_windows(tiers) && window->state == WINDOW_CLOSING;

	if (logbook_of(tiers) && lookups->has_found(lookups, tiers->logbook->recorder))
		lookups->emit_found(lookups, tiers->logbook->recorder);
	if (!lookups->has_found(lookups, tiers->detail) ||
	    (is_addition && !window_begin_addition(window)))
		return;
	lookups->emit_found(lookups, tiers->detail);
	if (is_addition)
		window_end_addition(window);
}

static void restart_after_loss(struct recorder *recorder)
{
	recorder_cut(recorder);
	emit_info(recorder, WARNING_INFO "=the output lost data that had been written to it");
}

/* The sink may have appeared, or have lost the start of the segments that are under way. */
static int follow_sink(struct tiers *tiers)
{
	struct writer *writer = tiers->writer;

	if (tiers->data_losses != writer->data_losses) {
		tiers->data_losses = writer->data_losses;
		restart_after_loss(tiers->detail);
		if (logbook_of(tiers))
			restart_after_loss(tiers->logbook->recorder);
	}
	if (!IS_ENABLED(CONFIG_BOOT) || !writer_adopt_sink(writer))
		return writer->error;
	recorder_cut(tiers->detail);
	loop_flush_soon(tiers->detail->loop);
	return follow_traits(tiers);
}

static void tick(struct output *output)
{
	struct tiers *tiers = tiers_of(output);
	int error = follow_sink(tiers);

	if (error)
		tiers->writer->error = error;
	if (IS_ENABLED(CONFIG_KERNEL_SYMBOLS) && tiers->lookups)
		emit_found(tiers);
	if (IS_ENABLED(CONFIG_TRIGGERS))
		window_tick(&tiers->window);
}

static u32 flush_tiers(struct tiers *tiers, bool is_urgent)
{
	struct recorder *detail = tiers->detail;
	u32 unit = tiers->writer->traits.write_unit;

	if (logbook_of(tiers))
		logbook_flush(tiers->logbook, is_urgent);
	if (!has_history(tiers) || !detail->history->armed) {
		recorder_flush(detail);
		/*
		 * Padding fills a ring too, and a segment that outgrew its ring would have no head.
		 */
		if (unit)
			detail->segment_bytes = ALIGN_UP(detail->segment_bytes, unit);
	}
	if (has_history(tiers))
		history_pump(detail->history, false);
	return writer_flush(tiers->writer);
}

u32 tiers_flush(struct tiers *tiers)
{
	return flush_tiers(tiers, true);
}

static int flush(struct output *output)
{
	struct tiers *tiers = tiers_of(output);

	flush_tiers(tiers, tiers->detail->loop->flush_is_urgent);
	return tiers->writer->error;
}

static void await_lookups(struct tiers *tiers)
{
	struct lookups *lookups = tiers->lookups;
	u32 ticket = lookups->request(lookups);

	do {
		if (has_history(tiers)) {
			recorder_flush(tiers->detail);
			history_pump(tiers->detail->history, true);
		}
		emit_found(tiers);
	} while (!tiers->writer->error && !lookups->is_done(lookups, ticket, true));
}

/* With only windows, the note of a clean end is stored if anything else was. */
static void end_tiers(struct tiers *tiers)
{
	struct recorder *detail = tiers->detail;
	struct window *window = &tiers->window;
	struct logbook *logbook = logbook_of(tiers);

	if (IS_ENABLED(CONFIG_BOOT) && !tiers->writer->has_sink)
		writer_demand_sink(tiers->writer);
	if (follow_sink(tiers))
		return;
	detail->is_closing = true;
	if (IS_ENABLED(CONFIG_KERNEL_SYMBOLS) && tiers->lookups &&
	    (!only_windows(tiers) || window->state != WINDOW_ARMED || logbook))
		await_lookups(tiers);
	if (only_windows(tiers) && window->state != WINDOW_OPEN && window->count && !logbook) {
		recorder_flush(detail);
		history_pump(detail->history, true);
		recorder_bypass_history(detail, true);
	}
	recorder_end(detail);
	if (has_history(tiers))
		history_pump(detail->history, true);
	if (logbook)
		logbook_end(logbook);
}

static int close_tiers(struct output *output, bool started)
{
	struct tiers *tiers = tiers_of(output);

	if (started)
		end_tiers(tiers);
	return writer_close(tiers->writer, !started);
}

void tiers_init(struct tiers *tiers)
{
	tiers->output = (struct output){
		.open = open_tiers,
		.begin = begin,
		.synthesize = synthesize,
		.put = put,
		.put_vitals = IS_ENABLED(CONFIG_VITALS) ? put_vitals : NULL,
		.tick = tick,
		.flush = flush,
		.close = close_tiers,
	};
	tiers->window.recorder = tiers->detail;
	tiers->window.lookups = tiers->lookups;
	tiers->window.pins = logbook_of(tiers);
	if (logbook_of(tiers))
		tiers->logbook->vitals = tiers->vitals;
}
