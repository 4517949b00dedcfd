// SPDX-License-Identifier: MIT
#include "core/recorder/logbook.h"

#include "core/lib/message.h"
#include "core/task/exit_tally.h"

/* Without new vitals, it is flushed when it has earned this much: twelve headers of a block. */
#define FLUSH_BYTES 240

/* The rate of samples is judged over this many gaps between two that are kept. */
#define GAPS	8
#define GAP_MIN NSEC_PER_MSEC
/* The mean cost of a sample is in sixteenths of a byte, and follows a change by a 64th. */
#define COST_ONE   16
#define COST_DECAY 64
#define COST_GUESS (24 * COST_ONE)
/* With an empty bucket, samples are this much rarer than with one reserve in it. */
#define RAREST 64

/* Spans take up to an eighth of all that is earned, from the samples, and never from the log. */
#define SPANS_DIVISOR 8

/* KERN_ERR */
#define SERIOUS_LEVEL 3

/* How many reserves an account may owe. A trigger and its flush get through a storm of errors. */
enum priority {
	PRIORITY_LOW,
	PRIORITY_USUAL,
	PRIORITY_URGENT = BUDGET_DEBTS
};

int logbook_fit(struct logbook *logbook)
{
	const struct writer *writer = logbook->recorder->writer;
	const struct sink_traits *traits = &writer->traits;
	u64 least = budget_least_bytes(logbook->keep);
	/* The oldest segment cannot be read once its start is overwritten. */
	u64 bytes = traits->logbook_bytes -
		    min(traits->logbook_segment_bytes, traits->logbook_bytes);

	budget_set(&logbook->budget, max(bytes, least), logbook->keep);
	if (!writer->has_sink || bytes >= least)
		return 0;
	return misuse("the ring has %llu KiB, too little for this --keep\n"
		      "keep less, or make a larger ring",
		      traits->capacity / KIB);
}

void logbook_begin(struct logbook *logbook)
{
	u64 now = logbook->recorder->loop->monotonic;

	budget_start(&logbook->budget, now);
	logbook->sample_cost = COST_GUESS;
	logbook->gap_ends_at = now;
	recorder_begin(logbook->recorder);
	if (IS_ENABLED(CONFIG_VITALS) && logbook->merged)
		vitals_clear(logbook->merged);
}

static s64 *earn(struct logbook *logbook, enum account account)
{
	budget_earn(&logbook->budget, logbook->recorder->loop->monotonic);
	return &logbook->budget.balance[account];
}

static bool can_pay(struct logbook *logbook, enum account account, enum priority priority)
{
	return *earn(logbook, account) > -(s64)priority * logbook->budget.reserve;
}

/* Returns what it has cost. */
static s64 put_and_pay(struct logbook *logbook, enum account account, struct record *record)
{
	u64 before = recorder_bytes(logbook->recorder), cost;

	recorder_put(logbook->recorder, record);
	cost = recorder_bytes(logbook->recorder) - before;
	logbook->budget.balance[account] -= cost;
	return cost;
}

/*
 * Samples are kept at a rate in proportion to their balance, which therefore comes to rest where
 * they spend what they earn. Which one is kept never depends on what it holds, so shares stay true.
 */
static void choose_thinning(struct logbook *logbook)
{
	struct recorder *recorder = logbook->recorder;
	const struct budget *budget = &logbook->budget;
	s64 balance = *earn(logbook, ACCOUNT_SAMPLES);
	u64 now = recorder->loop->monotonic, thinning;
	u64 gap = 2 * budget->byte_time * logbook->sample_cost / COST_ONE;
	u64 fullness = max(balance * RAREST / budget->reserve, 1);

	for (; logbook->gap_ends_at <= now && logbook->arrivals >= GAPS;
	     logbook->gap_ends_at += logbook->gap)
		logbook->arrivals -= logbook->arrivals / GAPS;
	logbook->gap = max(gap / fullness * RAREST, GAP_MIN);
	if (logbook->gap_ends_at <= now)
		logbook->gap_ends_at = now + logbook->gap;
	logbook->arrivals_weighed = logbook->arrivals;

	/* Each change costs a note. */
	thinning = min(logbook->arrivals / GAPS, UINT32_MAX);
	if (2 * thinning > 3ull * recorder->thinning || 3 * thinning < 2ull * recorder->thinning)
		recorder->thinning = thinning;
}

static void put_sample(struct logbook *logbook, struct record *sample)
{
	struct recorder *recorder = logbook->recorder;
	struct budget *budget = &logbook->budget;
	u64 samples = recorder->samples;
	s64 cost;

	if (++logbook->arrivals > logbook->arrivals_weighed * 5 / 4 ||
	    recorder->loop->monotonic >= logbook->gap_ends_at)
		choose_thinning(logbook);
	if (budget->balance[ACCOUNT_SAMPLES] < 0 &&
	    !can_pay(logbook, ACCOUNT_SAMPLES, PRIORITY_USUAL)) {
		recorder_count_loss(recorder, LOSS_SINK, 1);
		return;
	}
	cost = put_and_pay(logbook, ACCOUNT_SAMPLES, sample);
	if (recorder->samples != samples)
		logbook->sample_cost += (cost * COST_ONE - logbook->sample_cost) / COST_DECAY;
}

static void put_line(struct logbook *logbook, struct record *line, const struct note *note)
{
	enum priority priority = line->type == NOTE_TRIGGER ? PRIORITY_URGENT : PRIORITY_USUAL;

	if (line->type == NOTE_KMSG && note->a > SERIOUS_LEVEL)
		priority = PRIORITY_LOW;
	if (IS_ENABLED(CONFIG_EXITS) && line->type == NOTE_EXITS &&
	    ((const struct exits_note *)note->data)->flags & EXITS_MINOR)
		priority = PRIORITY_LOW;
	if (can_pay(logbook, ACCOUNT_LOG, priority))
		put_and_pay(logbook, ACCOUNT_LOG, line);
	else
		recorder_count_loss(logbook->recorder, LOSS_LOGBOOK, 1);
}

static void put_kept_span(void *context, struct record *note, const struct kept_span *kept)
{
	struct recorder *recorder = context;

	recorder_prepare(recorder);
	call_describers(recorder, describe_writer, kept->pid, kept->tid);
	recorder_add(recorder, note);
}

/* They may run half a reserve ahead, and with @all as far as the account's debts go. */
static void put_spans(struct logbook *logbook, bool all)
{
	struct recorder *recorder = logbook->recorder;
	struct budget *budget = &logbook->budget;
	u64 now = recorder->loop->monotonic, byte_time = SPANS_DIVISOR * budget->byte_time;

	if (!IS_ENABLED(CONFIG_SPANS) || !logbook->spans)
		return;
	recorder_count_loss(recorder, LOSS_KEPT_SPANS, logbook->spans->pushed_out);
	logbook->spans->pushed_out = 0;
	while ((all || logbook->spans_paid_at <= now + budget->reserve / 2 * byte_time) &&
	       can_pay(logbook, ACCOUNT_SAMPLES, all ? PRIORITY_URGENT : PRIORITY_LOW)) {
		u64 before = recorder_bytes(recorder), cost;

		if (!span_digest_take(logbook->spans, recorder->loop->time, put_kept_span,
				      recorder))
			break;
		cost = recorder_bytes(recorder) - before;
		budget->balance[ACCOUNT_SAMPLES] -= cost;
		logbook->spans_paid_at = max(logbook->spans_paid_at, now) + cost * byte_time;
	}
}

static bool take_span(struct logbook *logbook, const struct record *record, const struct note *note)
{
	if (!IS_ENABLED(CONFIG_SPANS) || !logbook->spans)
		return false;
	if (span_digest_observe(logbook->spans, record)) {
		put_spans(logbook, false);
		return true;
	}
	if (record->type != NOTE_LOSS || note->b != LOSS_SPANS)
		return false;
	recorder_count_loss(logbook->recorder, LOSS_SPANS, max(note->a, 1));
	return true;
}

void logbook_put(struct logbook *logbook, struct record *record)
{
	struct recorder *recorder = logbook->recorder;
	const struct note *note;
	size_t size;

	if (record_is_sample(record)) {
		if (record->event->flags & NOTE_EVENT_PROFILE)
			put_sample(logbook, record);
		return;
	}
	if (IS_ENABLED(CONFIG_TRACE_ARGUMENTS) && record->type == NOTE_ARGUMENT)
		return;
	note = note_of(record, &size);
	if (take_span(logbook, record, note))
		return;
	if (record_lost_count(record))
		recorder_count_loss(recorder, LOSS_KERNEL, record_lost_count(record));
	else if (note)
		put_line(logbook, record, note);
	else
		described_observe(&recorder->described, record, false);
}

static void store_vitals(struct logbook *logbook, const struct vitals *reading)
{
	u64 before = recorder_bytes(logbook->recorder);

	vitals_notes_put(logbook->vitals, reading);
	vitals_clear(logbook->merged);
	logbook->budget.balance[ACCOUNT_VITALS] -= recorder_bytes(logbook->recorder) - before;
	logbook->has_new_vitals = true;
}

void logbook_put_vitals(struct logbook *logbook, const struct vitals *reading)
{
	bool is_paid = can_pay(logbook, ACCOUNT_VITALS, PRIORITY_USUAL);

	if (!is_paid || logbook->merged->nr_rows) {
		vitals_merge(logbook->merged, reading);
		reading = logbook->merged;
	}
	if (is_paid)
		store_vitals(logbook, reading);
}

static bool has_merged(const struct logbook *logbook)
{
	return IS_ENABLED(CONFIG_VITALS) && logbook->merged && logbook->merged->nr_rows;
}

void logbook_flush(struct logbook *logbook, bool is_urgent)
{
	struct recorder *recorder = logbook->recorder;
	u64 now = recorder->loop->monotonic, before;
	enum account account;

	put_spans(logbook, false);
	if (is_urgent && has_merged(logbook) && can_pay(logbook, ACCOUNT_VITALS, PRIORITY_URGENT))
		store_vitals(logbook, logbook->merged);
	account = logbook->has_new_vitals ? ACCOUNT_VITALS : ACCOUNT_LOG;
	/* Even headers must be paid for, or a short --flush would fill the logbook with them. */
	if (!logbook->has_new_vitals &&
	    ((!is_urgent && now < logbook->flush_at) ||
	     !can_pay(logbook, account, is_urgent ? PRIORITY_URGENT : PRIORITY_USUAL)))
		return;
	before = recorder_bytes(recorder);
	recorder_flush(recorder);
	logbook->budget.balance[account] -= recorder_bytes(recorder) - before;
	logbook->flush_at = now + FLUSH_BYTES * logbook->budget.byte_time;
	logbook->has_new_vitals = false;
}

void logbook_end(struct logbook *logbook)
{
	put_spans(logbook, true);
	if (has_merged(logbook))
		store_vitals(logbook, logbook->merged);
	recorder_end(logbook->recorder);
}
