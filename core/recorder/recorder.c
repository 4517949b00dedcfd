// SPDX-License-Identifier: MIT
#include "core/recorder/recorder.h"

#include "core/recorder/backpressure.h"
#include "core/recorder/emit.h"
#include "core/task/scrub.h"

/* Stepping by the golden ratio picks evenly, yet never falls in step with CPUs or events. */
#define GOLDEN_STEP 0x9e3779b9u

static bool uses_history(const struct recorder *recorder)
{
	return IS_ENABLED(CONFIG_TRIGGERS) && recorder->history && !recorder->bypasses_history;
}

static void pass_on(struct recorder *recorder, unsigned int flags, const void *payload, size_t size)
{
	if (uses_history(recorder))
		history_put(recorder->history, flags, payload, size);
	else
		writer_put(recorder->writer, flags, payload, size);
}

static void take_payload(void *context, unsigned int flags, const void *payload, size_t size)
{
	struct recorder *recorder = context;
	u32 bytes = sizeof(struct block_header) + size;

	recorder->segment_bytes += bytes;
	recorder->restart_bytes += bytes;
	recorder->bytes += bytes;
	pass_on(recorder, flags | recorder->tier, payload, size);
}

/* Spending bytes to save time is no help where the sink is what is slow. */
static HOT_INLINE bool is_behind(const struct recorder *recorder)
{
	struct writer *writer = recorder->writer;

	return IS_ENABLED(CONFIG_TRACEPOINTS) && recorder->loop->lanes_behind &&
	       !writer->traits.rate && queue_used(&writer->queue) < writer->queue.size / 4;
}

static HOT_INLINE void encode(struct recorder *recorder, struct record *record)
{
	recorder_round_time(recorder, record);
	(is_behind(recorder) ? encoder_put_fast : encoder_put)(recorder->codec, record);
}

static HOT_INLINE bool has_room(const struct recorder *recorder)
{
	return !IS_ENABLED(CONFIG_THINNING) || recorder->is_closing ||
	       backpressure_admits_sideband(recorder->writer);
}

void recorder_count_loss(struct recorder *recorder, enum loss_cause cause, u64 count)
{
	recorder->unreported[cause] += count;
	if (cause <= LOSS_SIDE_BAND)
		recorder->lost += count;
}

static void report_losses(struct recorder *recorder)
{
	for (enum loss_cause cause = 0; cause < NR_LOSS_CAUSES && has_room(recorder); cause++) {
		struct note note = { recorder->unreported[cause], cause };
		struct record record;

		if (!note.a)
			continue;
		recorder->unreported[cause] = 0;
		sideband_build(&record, NOTE_LOSS, 0, recorder->loop->time, &note, sizeof(note));
		encode(recorder, &record);
	}
}

/* Of a record that reports a loss, at least the count is kept. */
static void drop_sideband(struct recorder *recorder, const struct record *record)
{
	u64 lost = record_lost_count(record);

	recorder_count_loss(recorder, lost ? LOSS_KERNEL : LOSS_SIDE_BAND, lost ?: 1);
	recorder->needs_segment |= !lost;
}

void recorder_add(struct recorder *recorder, struct record *record)
{
	if (!has_room(recorder)) {
		drop_sideband(recorder, record);
		return;
	}
	recorder->lost += record_lost_count(record);
	encode(recorder, record);
}

/* For a reader that starts here. */
static void restart(struct recorder *recorder)
{
	recorder->restart_bytes = 0;
	recorder->nr_restarts++;
	if (IS_ENABLED(CONFIG_THINNING) && recorder->weight > 1)
		emit_note(recorder, NOTE_THINNING, recorder->weight, 0, NULL, 0);
}

static void begin_segment(struct recorder *recorder)
{
	const struct sink_traits *traits = &recorder->writer->traits;
	const struct encoder_setup setup = {
		.model_bits = recorder->model_bits,
		.time_unit = max(recorder->time_resolution, 1),
		.payload_size = traits->payload_size,
		.emit = take_payload,
		.context = recorder,
	};
	u64 now = recorder->loop->monotonic;
	u64 time = min(traits->segment_time ?: NEVER, recorder->max_segment_time ?: NEVER);

	if (uses_history(recorder))
		history_begin_segment(recorder->history, now);
	if (IS_ENABLED(CONFIG_LOGBOOK))
		recorder->segment_starts[recorder->nr_segments++ %
					 ARRAY_SIZE(recorder->segment_starts)] = now;
	recorder->codec = encoder_init(recorder->codec_memory, &setup);
	recorder->segment_bytes = 0;
	recorder->segment_deadline = time == NEVER || recorder_is_logbook(recorder) ? NEVER :
										      now + time;
	recorder->needs_segment = false;
	described_clear(&recorder->described);
	call_describers(recorder, begin_segment);
	if (IS_ENABLED(CONFIG_THINNING) && recorder->time_resolution)
		emit_info(recorder, "time_resolution=%llu", recorder->time_resolution);
	restart(recorder);
}

void recorder_begin(struct recorder *recorder)
{
	for (u32 i = 0; IS_ENABLED(CONFIG_OPTIMIZE_HOT) && recorder->describers[i]; i++)
		if (recorder->describers[i]->describe_sample)
			recorder->sample_describers |= 1U << i;
	recorder->weight = 1;
	begin_segment(recorder);
}

void recorder_flush(struct recorder *recorder)
{
	call_describers(recorder, flush);
	report_losses(recorder);
	encoder_flush(recorder->codec);
}

void recorder_cut(struct recorder *recorder)
{
	recorder_flush(recorder);
	begin_segment(recorder);
}

void recorder_bypass_history(struct recorder *recorder, bool on)
{
	recorder_flush(recorder);
	recorder->bypasses_history = on;
	begin_segment(recorder);
}

/* A new segment repairs what dropped side-band records have broken, once it has room. */
static HOT_INLINE bool segment_is_over(const struct recorder *recorder)
{
	const struct sink_traits *traits = &recorder->writer->traits;
	u32 bytes = (recorder_is_logbook(recorder) ? traits->logbook_segment_bytes : 0) ?:
			    traits->segment_bytes;

	return recorder->segment_bytes >= min(bytes, recorder->max_segment_bytes ?: bytes) ||
	       recorder->loop->monotonic >= recorder->segment_deadline ||
	       described_is_full(&recorder->described) ||
	       (IS_ENABLED(CONFIG_THINNING) && recorder->needs_segment &&
		backpressure_thinning(recorder->writer));
}

/* Only a record can end a segment, so that nothing is written while nothing happens. */
void recorder_prepare(struct recorder *recorder)
{
	if (segment_is_over(recorder)) {
		recorder_cut(recorder);
	} else if (recorder->restart_bytes >= recorder->writer->traits.restart_bytes) {
		encoder_restart(recorder->codec, 0);
		restart(recorder);
	}
}

/* How many samples this one is kept for; 0 if it is not kept. */
static HOT_INLINE u32 weigh(struct recorder *recorder, const struct event *event)
{
	u32 weight = backpressure_thinning(recorder->writer);

	if (!weight) {
		recorder_count_loss(recorder, LOSS_SINK, 1);
		return 0;
	}
	if (recorder->unreported[LOSS_SINK])
		report_losses(recorder);
	if (!(event->flags & NOTE_EVENT_PROFILE))
		return recorder->weight;
	weight = max(weight, recorder->thinning);
	recorder->phase += GOLDEN_STEP;
	if ((u64)recorder->phase * weight <= UINT32_MAX)
		return weight;
	recorder->thinned++;
	return 0;
}

/* After the kernel has lost records, names and mappings are read anew. */
static void follow_doubts(struct recorder *recorder)
{
	struct tasks *tasks = recorder->loop->tasks;

	if (tasks->saw_loss)
		tasks_doubt(tasks, recorder->loop->monotonic);
	if (recorder->nr_doubts == tasks->nr_doubts)
		return;
	recorder->nr_doubts = tasks->nr_doubts;
	described_forget(&recorder->described, SUBJECT_TASK_NAME);
	described_forget(&recorder->described, SUBJECT_MAPPINGS);
}

/* Most samples are like a recent one, and need few describers or none. */
static void describe(struct recorder *recorder, const struct record *sample)
{
	u32 tid = sample->sample.tid, rest = (u32)sample->layout->event << 16 | sample->misc;
	u32 epoch = recorder->described.epoch + recorder->loop->tasks->nr_evictions;
	u64 key = (u64)rest << 32 | tid;
	struct sample_kind *kind = &recorder->kinds[hash_32(tid * 4 + rest, SAMPLE_KIND_BITS)];

	if (!IS_ENABLED(CONFIG_OPTIMIZE_HOT)) {
		emit_event(recorder, sample->event);
		call_describers(recorder, describe_sample, sample);
		return;
	}
	if (kind->key != key || kind->epoch != epoch) {
		*kind = (struct sample_kind){ key, epoch, recorder->sample_describers };
		emit_event(recorder, sample->event);
	}
	for (u32 left = kind->describers; left; left &= left - 1)
		if (!recorder->describers[__builtin_ctz(left)]->describe_sample(recorder, sample))
			kind->describers &= ~(left & -left);
}

static void put_sample(struct recorder *recorder, struct record *sample)
{
	u32 weight = IS_ENABLED(CONFIG_THINNING) ? weigh(recorder, sample->event) : 1;

	if (!weight)
		return;
	recorder_prepare(recorder);
	follow_doubts(recorder);
	describe(recorder, sample);
	if (IS_ENABLED(CONFIG_DWARF) && sample->sample.stack_size)
		scrub(recorder->scrubber, recorder->loop->tasks, sample);
	if (IS_ENABLED(CONFIG_SCRUB_CHAINS) && sample->sample.chain.nr)
		scrub_chain(recorder->scrubbed, recorder->loop->tasks, sample);
	if (IS_ENABLED(CONFIG_THINNING) && weight != recorder->weight) {
		recorder->weight = weight;
		emit_note(recorder, NOTE_THINNING, weight, 0, NULL, 0);
	}
	recorder->samples++;
	encode(recorder, sample);
}

static void describe_writer(struct recorder *recorder, const struct record *mark)
{
	const struct note *note = (const void *)mark->body.at;

	call_describers(recorder, describe_writer, note->a, note->b ?: note->a);
}

void recorder_put(struct recorder *recorder, struct record *record)
{
	if (record_is_sample(record)) {
		put_sample(recorder, record);
		return;
	}
	/* While samples are dropped, a reader would take it for part of an earlier call. */
	if (IS_ENABLED(CONFIG_TRACE_ARGUMENTS) && record->type == NOTE_ARGUMENT &&
	    recorder->unreported[LOSS_SINK])
		return;
	if (has_room(recorder)) {
		recorder_prepare(recorder);
		if (IS_ENABLED(CONFIG_PERF) && record->event)
			emit_event(recorder, record->event);
		if (IS_ENABLED(CONFIG_SPANS) && record->type == NOTE_MARK)
			describe_writer(recorder, record);
	}
	recorder_add(recorder, record);
	described_observe(&recorder->described, record, true);
}

void recorder_end(struct recorder *recorder)
{
	recorder->is_closing = true;
	call_describers(recorder, flush);
	report_losses(recorder);
	emit_note(recorder, NOTE_END, recorder->samples, recorder->lost, NULL, 0);
	encoder_flush(recorder->codec);
}

u32 recorder_segments_since(const struct recorder *recorder, u64 time)
{
	u32 size = ARRAY_SIZE(recorder->segment_starts), back = 0;

	while (back + 1 < min(recorder->nr_segments, size) &&
	       recorder->segment_starts[(recorder->nr_segments - 1 - back) % size] > time)
		back++;
	return back;
}

void recorder_order(struct recorder *recorder, struct incident_order order)
{
	encoder_flush(recorder->codec);
	pass_on(recorder, BLOCK_RING_STATE, &order, sizeof(order));
}

u64 recorder_bytes(const struct recorder *recorder)
{
	return recorder->bytes + encoder_pending(recorder->codec);
}
