// SPDX-License-Identifier: MIT
#include "core/pipe/recorder.h"

#include <string.h>

#include "core/codec/codec.h"
#include "core/lib/message.h"
#include "core/pipe/history.h"
#include "core/pipe/loop.h"
#include "core/pipe/plan.h"
#include "core/pipe/pressure.h"
#include "core/pipe/run.h"
#include "core/pipe/writer.h"
#include "core/task/scrub.h"
#include "core/task/tasks.h"

#define EVENT_NAME_MAX 256
#define FEW_EVENTS     8

struct recorder recorder;

static struct codec *codec;
static u32 segment_bytes, restart_bytes;
static u64 segment_deadline;

static bool uses_history(void)
{
	return IS_ENABLED(CONFIG_TRIGGERS) && history_in_use();
}

static void take_payload(void *unused, unsigned int flags, const void *payload, size_t size)
{
	(void)unused;
	segment_bytes += sizeof(struct block_header) + size;
	restart_bytes += sizeof(struct block_header) + size;
	(uses_history() ? history_put : writer_put)(flags, payload, size);
}

/* More bytes are no help where the sink is what is slow. */
static bool is_hurried(void)
{
	return IS_ENABLED(CONFIG_TRACEPOINTS) && loop.lanes_behind && !writer.traits.rate &&
	       queue_used(&writer.queue) < writer.queue.size / 4;
}

static void encode(struct record *record)
{
	if (IS_ENABLED(CONFIG_THINNING) && recorder.time_resolution)
		record->sample.time -= record->sample.time % recorder.time_resolution;
	(is_hurried() ? encoder_hurry : encoder_put)(codec, record);
}

static void add(struct record *record)
{
	if (IS_ENABLED(CONFIG_THINNING) && !pressure_admit_sideband())
		return;
	recorder.lost += record_lost_count(record);
	encode(record);
}

static void describe_one(struct event *event)
{
	struct {
		struct perf_event_attr attr;
		char name[EVENT_NAME_MAX];
	} data = { .attr = event->attr };
	size_t length = strnlen(event->name, sizeof(data.name));

	event->segment = tasks.segment;
	data.attr.size = sizeof(data.attr);
	memcpy(data.name, event->name, length);
	emit_note(NOTE_EVENT, event->layout.event, event->leader | (u32)event->flags << 16, &data,
		  sizeof(data.attr) + length);
	call_sources(describe, event);
}

/* A leader's samples may speak for its members, so a group is described together. */
static void describe(const struct event *used)
{
	if (used->segment == tasks.segment)
		return;
	for_each_event(event)
		if (event->leader == used->leader)
			describe_one(event);
}

static void begin_segment(void)
{
	u64 time = writer.traits.segment_time;

	if (uses_history()) {
		history_begin_segment(loop.time);
		if (recorder.segment_time)
			time = min(time ?: NEVER, recorder.segment_time);
	}
	tasks.segment++;
	segment_bytes = restart_bytes = 0;
	segment_deadline = time ? loop.time + time : NEVER;
	call_sources(begin_segment);
	emit_notices(true);
	if (IS_ENABLED(CONFIG_THINNING)) {
		if (recorder.time_resolution)
			emit_info("time_resolution=%llu", recorder.time_resolution);
		pressure_repeat();
	}
}

static void settle(bool last)
{
	call_sources(settle, last);
	emit_notices(false);
	if (IS_ENABLED(CONFIG_THINNING))
		pressure_report();
}

void recorder_cut(void)
{
	settle(true);
	encoder_restart(codec, BLOCK_SEGMENT);
	begin_segment();
}

static bool segment_is_over(void)
{
	if (uses_history() && recorder.segment_bytes && segment_bytes >= recorder.segment_bytes)
		return true;
	return segment_bytes >= writer.traits.segment_bytes || loop.time >= segment_deadline ||
	       (IS_ENABLED(CONFIG_THINNING) && pressure_wants_segment());
}

/* Only a record can end a segment, so that nothing is written while nothing happens. */
static void prepare_for_record(void)
{
	if (segment_is_over()) {
		recorder_cut();
	} else if (restart_bytes >= writer.traits.restart_bytes) {
		encoder_restart(codec, 0);
		restart_bytes = 0;
		if (IS_ENABLED(CONFIG_THINNING))
			pressure_repeat();
	}
}

static void put(struct record *record)
{
	bool is_sample = record_is_sample(record);

	if (IS_ENABLED(CONFIG_THINNING) &&
	    !(is_sample ? pressure_admit_sample(record->event) : pressure_admit_sideband()))
		return;
	prepare_for_record();
	if (record->event)
		describe(record->event);
	if (!is_sample) {
		add(record);
		return;
	}
	call_sources(annotate, record);
	if (IS_ENABLED(CONFIG_DWARF) && record->sample.stack_size)
		scrub(record);
	recorder.samples++;
	encode(record);
}

static int flush(void)
{
	u32 unit = writer.traits.write_unit;

	settle(false);
	encoder_flush(codec);
	/* Padding fills a ring too, and a segment that outgrew its ring would have no head. */
	if (unit)
		segment_bytes = ALIGN_UP(segment_bytes, unit);
	if (uses_history()) {
		int error = writer.sink ? 0 : recorder.open_sink(false);

		if (error)
			return error;
		history_pump(false);
	}
	writer_flush();
	return writer.error;
}

static int open_recorder(void)
{
	struct encoder_setup setup = {
		.model_bits = recorder.model_bits,
		.time_unit = max(recorder.time_resolution, 1),
		.emit = take_payload,
	};
	int error = recorder.open_sink(false);

	if (error)
		return error;
	if (writer.traits.flush_time)
		recorder_output.flush_time = writer.traits.flush_time;
	setup.payload_size = writer.traits.payload_size;
	codec = encoder_init(recorder.codec_memory, &setup);
	return 0;
}

/* A report should name an event that never fired, but hundreds of formats would be a waste. */
static void begin(void)
{
	begin_segment();
	for_each_event(event)
		if (event->attr.type != PERF_TYPE_TRACEPOINT || plan.nr_events <= FEW_EVENTS)
			describe(event);
}

static int close_recorder(bool started)
{
	int error = 0;

	if (started) {
		settle(true);
		emit_note(NOTE_END, recorder.samples, recorder.lost, NULL, 0);
		encoder_flush(codec);
	}
	if (started && uses_history()) {
		error = writer.sink ? 0 : recorder.open_sink(true);
		history_pump(true);
	}
	return writer_close(!started) ?: error;
}

struct output recorder_output = {
	.open = open_recorder,
	.begin = begin,
	.put = put,
	.add = add,
	.flush = flush,
	.close = close_recorder,
	.flush_time = NSEC_PER_SEC,
};
