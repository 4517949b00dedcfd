// SPDX-License-Identifier: MIT
#include "tests/unit/support/simulated.h"

#include <stdio.h>

#include "core/codec/codec.h"
#include "core/recorder/emit.h"

#define TURN_TIME    (10 * NSEC_PER_MSEC)
#define QUEUE_SIZE   (256 * KIB)
#define HISTORY_SIZE (128 * KIB)
#define MODEL_BITS   12
#define DESCRIBED    64

u64 simulated_now = SIMULATED_START;

static u64 read_clock(clockid_t clock)
{
	return simulated_now;
}

static int never_sleep(struct pollfd *polls, nfds_t count, int milliseconds)
{
	return 0;
}

static void deliver(struct simulated *device, unsigned int event, u64 time, u64 number)
{
	struct record record = {
		.type = PERF_RECORD_SAMPLE,
		.misc = PERF_RECORD_MISC_USER,
		.layout = &device->events[event].layout,
		.event = &device->events[event],
		.sample = { .ip = device->ip, .pid = device->id, .tid = device->id, .time = time },
	};

	record.sample.addr = number;
	/* Noise, so that a sample takes some bytes however well the coder does. */
	record.sample.weight = number * number * 0x9e3779b97f4a7c15 >> 32;
	loop_deliver(&device->loop, &record);
}

static u64 peek(struct lane *lane)
{
	struct simulated *device = container_of(lane, struct simulated, lane);

	return device->next_at <= simulated_now ? device->next_at : NEVER;
}

static void take(struct lane *lane)
{
	struct simulated *device = container_of(lane, struct simulated, lane);

	deliver(device, PROFILE_EVENT, device->next_at, device->nr_made++);
	device->next_at += device->interval;
}

static int open_source(struct loop *loop)
{
	struct simulated *device = container_of(loop, struct simulated, loop);

	device->next_at = simulated_now + device->interval;
	device->lane = (struct lane){ .fd = -1, .peek = peek, .take = take };
	return loop_add_lane(loop, &device->lane);
}

static bool describe_sample(struct recorder *recorder, const struct record *sample)
{
	u64 words[(sizeof(struct comm_body) + COMM_SIZE) / sizeof(u64)] = { 0 };
	struct comm_body *body = (void *)words;

	if (!described_add(&recorder->described, SUBJECT_TASK_NAME, sample->sample.tid))
		return false;
	body->pid = body->tid = sample->sample.tid;
	snprintf((char *)(body + 1), COMM_SIZE, "device%u", body->tid);
	emit_sideband(recorder, PERF_RECORD_COMM, 0, words, sizeof(words));
	return false;
}

static void begin_segment(struct recorder *recorder)
{
	emit_info(recorder, "version=simulated");
}

static struct memory_sink *memory_of(struct sink *sink)
{
	return container_of(sink, struct memory_sink, sink);
}

static int write_block(struct sink *sink, const struct block *block, size_t size)
{
	struct memory_sink *memory = memory_of(sink);

	if (memory->write_result)
		return memory->write_result;
	if (sink->traits.capacity && memory->offset + size > sink->traits.capacity) {
		memset(memory->bytes->data + memory->offset, 0,
		       memory->bytes->len - memory->offset);
		memory->offset = 0;
	}
	g_byte_array_set_size(memory->bytes, max(memory->bytes->len, memory->offset + size));
	memcpy(memory->bytes->data + memory->offset, block, size);
	memory->offset += size;
	return 0;
}

static int flush(struct sink *sink)
{
	memory_of(sink)->flushed = memory_of(sink)->offset;
	return memory_of(sink)->flush_result;
}

static int begin_incident(struct sink *sink, u32 kind, u32 sequence)
{
	memory_of(sink)->nr_begun++;
	memory_of(sink)->first_sequence = sequence;
	return 0;
}

static int end_incident(struct sink *sink)
{
	memory_of(sink)->nr_ended++;
	return 0;
}

static void close_sink(struct sink *sink, bool discard)
{
}

static void work(struct writer *writer)
{
	if (!container_of(writer, struct simulated, writer)->memory.is_stalled)
		writer_work(writer);
}

static int open_sink(struct writer *writer, bool must, struct sink **sink)
{
	struct memory_sink *memory = &container_of(writer, struct simulated, writer)->memory;

	*sink = memory->is_absent && !must ? NULL : &memory->sink;
	return 0;
}

static void *storage(struct simulated *device, size_t size)
{
	g_ptr_array_add(device->storage, g_malloc0(size));
	return device->storage->pdata[device->storage->len - 1];
}

static void set_up_writer(struct simulated *device, const struct simulated_setup *setup)
{
	static const struct writer_ops ops = { work, work, open_sink };

	device->memory.bytes = g_byte_array_new();
	device->memory.is_absent = setup->sink_is_late;
	device->memory.sink = (struct sink){ write_block, flush, begin_incident, end_incident };
	device->memory.sink.close = close_sink;
	device->memory.sink.traits = (struct sink_traits){
		.recording = 1,
		.payload_size = KIB,
		.restart_bytes = 4 * KIB,
		.segment_bytes = 8 * KIB,
		.capacity = setup->ring_size,
		.block_flags = setup->ring_size ? BLOCK_RING : 0,
		.logbook_bytes = setup->logbook_bytes,
		.logbook_segment_bytes = 8 * KIB,
	};
	device->writer.ops = &ops;
	device->writer.queue = (struct queue){ storage(device, QUEUE_SIZE), QUEUE_SIZE };
}

static void set_up_recorder(struct simulated *device, struct recorder *recorder)
{
	static const struct describer describer = { .begin_segment = begin_segment,
						    .describe_sample = describe_sample };
	static const struct describer *const describers[] = { &describer, NULL };

	recorder->loop = &device->loop;
	recorder->writer = &device->writer;
	recorder->describers = describers;
	recorder->codec_memory = storage(device, CODEC_MEMORY(MODEL_BITS));
	recorder->model_bits = MODEL_BITS;
	recorder->described.entries = storage(device, DESCRIBED * sizeof(struct described_entry));
	recorder->described.size = DESCRIBED;
}

static void set_up_tiers(struct simulated *device, const struct simulated_setup *setup)
{
	struct tiers *tiers = &device->tiers;

	set_up_recorder(device, &device->detail);
	tiers->writer = &device->writer;
	tiers->detail = &device->detail;
	tiers->window.before = setup->before;
	tiers->window.after = setup->after;
	tiers->window.only_windows = setup->only_windows;
	if (setup->only_windows || setup->sink_is_late) {
		device->history.writer = &device->writer;
		device->history.queue = (struct queue){ storage(device, HISTORY_SIZE),
							HISTORY_SIZE };
		device->detail.history = &device->history;
		device->detail.max_segment_time = setup->before / 2;
	}
	if (setup->keep) {
		set_up_recorder(device, &device->logbook_recorder);
		device->logbook_recorder.tier = BLOCK_LOGBOOK;
		device->logbook_recorder.time_resolution = LOGBOOK_TIME_RESOLUTION;
		device->logbook = (struct logbook){ &device->logbook_recorder, setup->keep };
		tiers->logbook = &device->logbook;
	}
	tiers_init(tiers);
}

static void set_up_events(struct simulated *device)
{
	for (unsigned int i = 0; i < NR_SIMULATED_EVENTS; i++) {
		struct event *event = &device->events[i];

		event->attr.type = PERF_TYPE_SOFTWARE;
		event->attr.config = i;
		event->attr.sample_period = 1;
		event->attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
					  PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT;
		layout_init(&event->layout, &event->attr, i);
		event->name = i == PROFILE_EVENT ? "profile" : "fault";
		event->flags = i == PROFILE_EVENT ? NOTE_EVENT_PROFILE : 0;
		event->leader = i;
	}
	device->triggers = (struct triggers){ tiers_fire, &device->tiers, 1 };
	device->triggers.table[0].first = device->triggers.table[0].last =
		&device->events[TRIGGER_EVENT_INDEX];
}

struct simulated *simulated_new(const struct simulated_setup *setup)
{
	static const struct loop_ops ops = { read_clock, never_sleep };
	static const struct source source = { .open = open_source };
	static const struct source *const sources[] = { &source, NULL };
	static const unsigned int nr_events = NR_SIMULATED_EVENTS;
	struct simulated *device = g_new0(struct simulated, 1);

	device->id = setup->id;
	device->interval = setup->interval;
	device->storage = g_ptr_array_new_with_free_func(g_free);
	device->tasks = (struct tasks){ storage(device, TASK_WAYS * sizeof(struct task)),
					TASK_WAYS };
	set_up_writer(device, setup);
	set_up_tiers(device, setup);
	set_up_events(device);
	device->loop = (struct loop){
		.ops = &ops,
		.sources = sources,
		.output = &device->tiers.output,
		.tasks = &device->tasks,
		.triggers = &device->triggers,
		.merge = { &device->slot, 0, 1 },
		.polls = device->polls,
		.events = device->events,
		.nr_events = &nr_events,
		.clock = CLOCK_MONOTONIC,
	};
	return device;
}

int simulated_start(struct simulated *device)
{
	device->result = loop_start(&device->loop) ?: 1;
	return min(device->result, 0);
}

void simulated_run(u64 time, ...)
{
	for (u64 end = simulated_now + time; simulated_now < end;) {
		struct simulated *device;
		va_list devices;

		simulated_now += TURN_TIME;
		va_start(devices, time);
		while ((device = va_arg(devices, struct simulated *)))
			if (device->result > 0)
				device->result = loop_turn(&device->loop);
		va_end(devices);
	}
}

void simulated_fire(struct simulated *device)
{
	deliver(device, TRIGGER_EVENT_INDEX, device->loop.time, 0);
}

int simulated_finish(struct simulated *device)
{
	int error = loop_finish(&device->loop);

	return min(device->result, 0) ?: error;
}

void simulated_free(struct simulated *device)
{
	g_byte_array_unref(device->memory.bytes);
	g_ptr_array_unref(device->storage);
	g_free(device);
}
