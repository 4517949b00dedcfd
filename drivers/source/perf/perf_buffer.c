// SPDX-License-Identifier: MIT
/*
 * Records are read where the kernel put them. Heads and tails are kept in 32 bits: the kernel looks
 * only at the bits below the buffer's size, and a 32-bit program cannot load more at once.
 */
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/lib/byte_order.h"
#include "core/lib/message.h"
#include "core/loop/loop.h"
#include "drivers/describe/context.h"
#include "drivers/kernel/proc/meminfo.h"
#include "drivers/source/perf/off_cpu.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/perf/perf_buffer.h"

/* The default sizes: for a profile, for a trace, and for samples that copy the stack. */
#define PROFILE_BUFFER	 (256 * KIB)
#define TRACE_BUFFER	 (512 * KIB)
#define STACK_BUFFER	 (2 * MIB)
#define SPARSE_FREQUENCY 250
/* The loop wakes when a buffer has this much, or is half full. */
#define WAKE_BYTES (128 * KIB)
/* Room goes back to the kernel in such steps, as each one takes a cache line away from it. */
#define FREE_BYTES (4 * KIB)

#define WORD		    ((u32)sizeof(u64))
#define WORDS_IF(type, bit) ((type)&PERF_SAMPLE_##bit ? WORD : 0)

/* The part of the kernel's perf_event_mmap_page that matters here. */
struct perf_buffer_page {
	u8 counter_state[1024];
	u32 head[2], tail[2];
};

struct perf_buffer perf_buffers[CONFIG_MAX_CPUS];

static struct loop *owner;
static u32 buffer_size;
static struct event *tracking_event;
/* Where the id is: bytes from a sample's start, and from another record's end. 0 if it has none. */
static u32 id_in_sample, id_in_trailer;

/* A word never wraps, as records are aligned. */
static u64 word_at(const struct perf_buffer *buffer, u32 position)
{
	return *(const u64 *)(buffer->data + (position & (buffer_size - 1)));
}

static const struct perf_event_header *oldest(const struct perf_buffer *buffer)
{
	return (const void *)(buffer->data + (buffer->tail & (buffer_size - 1)));
}

static struct event *event_of(u64 id)
{
	unsigned int low = 0, high = nr_descriptors;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (descriptors[middle].id == id)
			return &plan.events[descriptors[middle].event];
		if (descriptors[middle].id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return tracking_event;
}

bool perf_buffer_is_empty(const struct perf_buffer *buffer)
{
	return __atomic_load_n(&buffer->page->head[LOW_HALF], __ATOMIC_ACQUIRE) == buffer->tail;
}

static u64 peek(struct lane *lane)
{
	struct perf_buffer *buffer = container_of(lane, struct perf_buffer, lane);
	const struct perf_event_header *header = oldest(buffer);
	u32 start = buffer->tail, end, type;
	bool is_sample;

	if (start == buffer->head)
		buffer->head = __atomic_load_n(&buffer->page->head[LOW_HALF], __ATOMIC_ACQUIRE);
	if (start == buffer->head)
		return NEVER;
	is_sample = header->type == PERF_RECORD_SAMPLE;
	end = start + header->size;
	if (id_in_sample) {
		u64 id = word_at(buffer, is_sample ? start + id_in_sample : end - id_in_trailer);

		if (id != buffer->id)
			buffer->event = event_of(id);
		buffer->id = id;
	}
	type = buffer->event->layout.sample_type;
	/* Every event has TID and TIME, and none has STREAM_ID. */
	if (is_sample)
		return word_at(buffer,
			       start + 2 * WORD + WORDS_IF(type, IDENTIFIER) + WORDS_IF(type, IP));
	return word_at(buffer, end - WORD - WORDS_IF(type, IDENTIFIER) - WORDS_IF(type, CPU) -
				       WORDS_IF(type, ID));
}

static u32 wake_bytes(void)
{
	return min(buffer_size / 2, WAKE_BYTES);
}

static void rest(struct lane *lane)
{
	struct perf_buffer *buffer = container_of(lane, struct perf_buffer, lane);

	buffer->freed = buffer->tail;
	__atomic_store_n(&buffer->page->tail[LOW_HALF], buffer->tail, __ATOMIC_RELEASE);
	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		loop_note_backlog(lane,
				  __atomic_load_n(&buffer->page->head[LOW_HALF], __ATOMIC_RELAXED) -
					  buffer->tail,
				  (3 * wake_bytes() + buffer_size) / 4);
}

static void take(struct lane *lane)
{
	static u64 unwrapped[RECORD_MAX / WORD];
	struct perf_buffer *buffer = container_of(lane, struct perf_buffer, lane);
	const struct perf_event_header *header = oldest(buffer);
	u32 size = header->size, to_end = buffer_size - (buffer->tail & (buffer_size - 1));
	struct record record;

	if (size > to_end) {
		memcpy(unwrapped, header, to_end);
		memcpy((u8 *)unwrapped + to_end, buffer->data, size - to_end);
		header = (const void *)unwrapped;
	}
	record_parse(&record, header, &buffer->event->layout);
	record.event = buffer->event;
	if (record.type == PERF_RECORD_SAMPLE)
		buffer->pmu_sampled |= event_needs_interrupt(buffer->event);
	else if (record.type == PERF_RECORD_LOST)
		buffer->lost += record_lost_count(&record);
	else
		context_observe(&record);
	loop_deliver(lane->loop, &record);
	if (IS_ENABLED(CONFIG_OFF_CPU) && record.type == PERF_RECORD_LOST)
		off_cpu_lose(buffer - perf_buffers, 0, record.sample.time);
	buffer->tail += size;
	if (buffer->tail - buffer->freed >= FREE_BYTES)
		rest(lane);
}

/*
 * The buffer belongs to an idle event on mote itself. One on the target would hang up, and wake the
 * loop no more, when its thread ended or its CPU went offline. Returns -ENOMEM, unreported, if
 * the buffer is too large.
 */
static int map_buffer(struct perf_buffer *buffer, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = true,
		.exclude_kernel = true,
		.comm = true, /* for perf_buffer_ask_lost() */
		.watermark = true,
		.wakeup_watermark = wake_bytes(),
	};
	void *memory;
	int fd;

	configure_clock(&attr);
	fd = attr_open(&attr, 0, cpu, NO_GROUP, false);
	if (fd < 0) {
		explain_refusal(plan.events, fd);
		return fd == -ENOMEM ? -EIO : fd;
	}
	memory = mmap(NULL, getpagesize() + buffer_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED) {
		close(fd);
		return -ENOMEM;
	}
	*buffer = (struct perf_buffer){
		.lane = { .fd = fd, .peek = peek, .take = take, .rest = rest },
		.fd = fd,
		.page = memory,
		.data = (u8 *)memory + getpagesize(),
		.event = tracking_event,
	};
	return 0;
}

u64 perf_buffer_ask_lost(struct perf_buffer *buffer)
{
	char name[COMM_SIZE] = "";
	cpu_set_t before, there;

	/* Do not disturb a CPU whose buffer cannot have been full. */
	if (buffer->tail < buffer_size / 2 || sched_getaffinity(0, sizeof(before), &before))
		return 0;
	CPU_ZERO(&there);
	CPU_SET((size_t)(buffer - perf_buffers), &there);
	sched_setaffinity(0, sizeof(there), &there);
	ioctl(buffer->fd, PERF_EVENT_IOC_ENABLE, 0);
	prctl(PR_GET_NAME, name);
	prctl(PR_SET_NAME, name);
	ioctl(buffer->fd, PERF_EVENT_IOC_DISABLE, 0);
	sched_setaffinity(0, sizeof(before), &before);
	if (perf_buffer_is_empty(buffer) || oldest(buffer)->type != PERF_RECORD_LOST)
		return 0;
	return word_at(buffer, buffer->tail + WORD + offsetof(struct lost_body, count));
}

void perf_buffers_close(void)
{
	for (struct perf_buffer *buffer = perf_buffers; buffer < perf_buffers + CONFIG_MAX_CPUS;
	     buffer++) {
		if (!buffer->page)
			continue;
		munmap(buffer->page, getpagesize() + buffer_size);
		close(buffer->fd);
		buffer->page = NULL;
	}
}

static bool is_dense(const struct event *event)
{
	if (event->attr.freq)
		return plan_is_system_wide() && event->attr.sample_freq > SPARSE_FREQUENCY;
	return !event_is_dummy(event) && (event->attr.sample_period == 1 || plan_is_system_wide());
}

static u32 wanted_size(void)
{
	u32 wanted = PROFILE_BUFFER, size = getpagesize();

	for_each_perf_event(event) {
		if (IS_ENABLED(CONFIG_DWARF) && event->attr.sample_type & PERF_SAMPLE_STACK_USER)
			wanted = STACK_BUFFER;
		else if (is_dense(event))
			wanted = max(wanted, TRACE_BUFFER);
	}
	while (size < (sampling.buffer_size ?: wanted))
		size *= 2;
	return size;
}

static void find_ids(u32 type)
{
	if (type & PERF_SAMPLE_IDENTIFIER) {
		id_in_sample = id_in_trailer = WORD;
	} else if (type & PERF_SAMPLE_ID) {
		id_in_sample = 3 * WORD + WORDS_IF(type, IP) + WORDS_IF(type, ADDR);
		id_in_trailer = WORD + WORDS_IF(type, CPU);
	}
}

static int no_memory(void)
{
	return fail(ENOMEM, "cannot lock memory for the kernel's buffers\n"
			    "raise 'ulimit -l' or kernel.perf_event_mlock_kb");
}

int perf_buffers_open(struct loop *loop, struct event *tracker)
{
	int wanted = meminfo_fit_buffers(wanted_size(), sampling.buffer_size), error;

	if (wanted < 0)
		return wanted;
	owner = loop;
	tracking_event = tracker;
	find_ids(tracker->attr.sample_type);
	for (buffer_size = wanted;; buffer_size /= 2) {
		if (buffer_size < (u32)getpagesize())
			return no_memory();
		error = 0;
		for_each_cpu(cpu, present_cpus)
			error = error ?: map_buffer(&perf_buffers[cpu], cpu);
		if (error != -ENOMEM)
			break;
		perf_buffers_close();
	}
	if (!error && buffer_size < (u32)wanted)
		say("buffers shrunk to %u KiB to fit 'ulimit -l' and kernel.perf_event_mlock_kb",
		    buffer_size / KIB);
	for_each_cpu(cpu, present_cpus)
		error = error ?: loop_add_lane(owner, &perf_buffers[cpu].lane);
	return error;
}

int perf_buffer_attach(const struct descriptor *descriptor)
{
	const struct event *event = &plan.events[descriptor->event];
	struct perf_buffer *buffer = &perf_buffers[descriptor->cpu];

	if (IS_ENABLED(CONFIG_HOTPLUG) && !buffer->page) {
		int error = map_buffer(buffer, descriptor->cpu) ?:
								  loop_add_lane(owner, &buffer->lane);

		if (error)
			return error == -ENOMEM ? no_memory() : error;
	}
	if (ioctl(descriptor->fd, PERF_EVENT_IOC_SET_OUTPUT, buffer->fd))
		return explain_refusal(event, -errno);
	if (IS_ENABLED(CONFIG_BPF_OUTPUT) && event->opened)
		return event->opened(event, descriptor->cpu, descriptor->fd);
	return 0;
}
