// SPDX-License-Identifier: MIT
#include "core/recorder/crash_notes.h"

#include "core/lib/buf.h"
#include "core/recorder/emit.h"

/* Pinning rewrites flash, which a crash loop would wear out. */
#define PINS_AT_ONCE 10
#define PIN_INTERVAL (3600 * NSEC_PER_SEC)
/* Counts are written each time that the logbook has earned this much. */
#define COUNT_BYTES KIB

static struct logbook *logbook_of(const struct crash_notes *notes)
{
	return IS_ENABLED(CONFIG_LOGBOOK) ? notes->tiers->logbook : NULL;
}

/* Whether the log's account would still hold @reserves after paying @bytes. */
static bool leaves(struct logbook *logbook, s64 bytes, int reserves)
{
	struct budget *budget = &logbook->budget;

	budget_earn(budget, logbook->recorder->loop->monotonic);
	return budget->balance[ACCOUNT_LOG] - bytes > reserves * budget->reserve;
}

static void pay_since(struct logbook *logbook, u64 bytes_before)
{
	logbook->budget.balance[ACCOUNT_LOG] -= recorder_bytes(logbook->recorder) - bytes_before;
}

static void log_count(struct logbook *logbook, struct crash_tally *tally, int reserves)
{
	u64 before = recorder_bytes(logbook->recorder);

	if (tally->logged == tally->count || !leaves(logbook, 0, reserves))
		return;
	recorder_prepare(logbook->recorder);
	emit_note(logbook->recorder, NOTE_CRASH_COUNT, tally->kind, tally->count, &tally->last_time,
		  sizeof(tally->last_time));
	pay_since(logbook, before);
	tally->logged = tally->count;
}

static struct crash_tally *tally_of(struct crash_notes *notes, u32 kind)
{
	struct crash_tally *oldest = notes->tallies;
	struct logbook *logbook = logbook_of(notes);

	for (struct crash_tally *each = oldest; each < notes->tallies + CRASH_KINDS_MAX; each++) {
		if (each->count && each->kind == kind)
			return each;
		if (each->last_time < oldest->last_time)
			oldest = each;
	}
	if (logbook) {
		log_count(logbook, oldest, -1);
		recorder_count_loss(logbook->recorder, LOSS_LOGBOOK,
				    oldest->count - oldest->logged);
	}
	*oldest = (struct crash_tally){ .kind = kind };
	return oldest;
}

static void fire(struct crash_notes *notes, struct crash_tally *tally,
		 const struct crash_head *head)
{
	struct loop *loop = notes->tiers->detail->loop;
	BUF(cause, 128);
	BUF(reason, 160);

	if (logbook_of(notes) && tally->count > PINS_AT_ONCE &&
	    loop->monotonic - tally->pinned_at < PIN_INTERVAL)
		return;
	tally->pinned_at = loop->monotonic;
	buf_printf(&cause, CRASH_TRIGGER "%08x of %.*s", tally->kind, COMM_SIZE, head->process);
	buf_printf(&reason, "%s: signal %u", cause.text, head->signal);
	tiers_fire(notes->tiers, cause.text, reason.text, 0);
	/* A window that was open already does not ask for that. */
	if (tally->count == 1)
		loop_flush_soon(loop);
}

static void put(struct recorder *recorder, struct crash_report *report, bool with_vdso)
{
	u32 word_size = report->head.word_size;
	struct record record;

	sideband_build(&record, NOTE_CRASH, 0, recorder->loop->time, &report->kind,
		       report->note_size);
	recorder_put(recorder, &record);
	described_add(&recorder->described, SUBJECT_CRASH, report->kind);
	if (with_vdso && report->vdso_size &&
	    described_add(&recorder->described, SUBJECT_VDSO, word_size))
		emit_file(recorder, word_size == sizeof(long) ? "vdso" : "vdso32", 0,
			  report->vdso_size, crash_report_vdso(report), report->vdso_size);
}

/* The sizes are those before coding, which at least halves a vDSO. */
static void log_crash(struct logbook *logbook, struct crash_tally *tally,
		      struct crash_report *report)
{
	struct recorder *recorder = logbook->recorder;
	bool is_repeat = described_has(&recorder->described, SUBJECT_CRASH, tally->kind);
	u64 before = recorder_bytes(recorder);

	if (!leaves(logbook, report->note_size, is_repeat ? 0 : -BUDGET_DEBTS))
		return;
	put(recorder, report,
	    leaves(logbook, report->note_size + report->vdso_size / 2, is_repeat ? 0 : -1));
	pay_since(logbook, before);
	tally->logged = tally->count;
}

void crash_notes_put(struct crash_notes *notes, struct crash_report *report)
{
	struct crash_tally *tally = tally_of(notes, report->kind);
	struct tiers *tiers = notes->tiers;

	report->number = ++tally->count;
	tally->last_time = tiers->detail->loop->time;
	window_advance(&tiers->window);
	fire(notes, tally, &report->head);
	put(tiers->detail, report, true);
	if (logbook_of(notes))
		log_crash(tiers->logbook, tally, report);
}

void crash_notes_count(struct crash_notes *notes, bool at_end)
{
	struct logbook *logbook = logbook_of(notes);
	u64 now = notes->tiers->detail->loop->monotonic;

	if (!logbook || (!at_end && now < notes->count_at))
		return;
	notes->count_at = now + COUNT_BYTES * logbook->budget.byte_time;
	for (struct crash_tally *each = notes->tallies; each < notes->tallies + CRASH_KINDS_MAX;
	     each++)
		log_count(logbook, each, at_end ? -BUDGET_DEBTS - 1 : -1);
}
