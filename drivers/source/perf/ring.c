// SPDX-License-Identifier: MIT
/*
 * Records are read where the kernel put them. Heads and tails are kept in 32 bits: the kernel looks
 * only at the bits below the ring's size, and a 32-bit program cannot load more at once.
 */
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/pipe/loop.h"
#include "drivers/source/perf/context.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/perf/ring.h"

/* The default sizes: for a profile, for a trace, and for samples that copy the stack. */
#define PROFILE_RING (256 * KIB)
#define TRACE_RING   (512 * KIB)
#define STACK_RING   (2 * MIB)
/* The loop wakes when a ring has this much, or is half full. */
#define WAKE_BYTES (128 * KIB)
/* Room goes back to the kernel in such steps, as each one takes a cache line away from it. */
#define FREE_BYTES (4 * KIB)

#define WORD		    ((u32)sizeof(u64))
#define WORDS_IF(type, bit) ((type)&PERF_SAMPLE_##bit ? WORD : 0)

/* The part of the kernel's perf_event_mmap_page that matters here. */
struct ring_page {
	u8 counter_state[1024];
	u32 head, head_high;
	u32 tail, tail_high;
};

struct ring rings[CONFIG_MAX_CPUS];

static u32 ring_size;
static struct event *ring_tracker;
/* Where the id is: bytes from a sample's start, and from another record's end. 0 if it has none. */
static u32 id_in_sample, id_in_trailer;

/* A word never wraps, as records are aligned. */
static u64 word_at(const struct ring *ring, u32 position)
{
	return *(const u64 *)(ring->data + (position & (ring_size - 1)));
}

static const struct perf_event_header *oldest(const struct ring *ring)
{
	return (const void *)(ring->data + (ring->tail & (ring_size - 1)));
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
	return ring_tracker;
}

bool ring_is_empty(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->head, __ATOMIC_ACQUIRE) == ring->tail;
}

static u64 ring_peek(struct lane *lane)
{
	struct ring *ring = container_of(lane, struct ring, lane);
	const struct perf_event_header *header = oldest(ring);
	u32 start = ring->tail, end, type;
	bool is_sample;

	if (start == ring->head)
		ring->head = __atomic_load_n(&ring->page->head, __ATOMIC_ACQUIRE);
	if (start == ring->head)
		return NEVER;
	is_sample = header->type == PERF_RECORD_SAMPLE;
	end = start + header->size;
	if (id_in_sample) {
		u64 id = word_at(ring, is_sample ? start + id_in_sample : end - id_in_trailer);

		if (id != ring->id)
			ring->event = event_of(id);
		ring->id = id;
	}
	type = ring->event->layout.sample_type;
	/* Every event has TID and TIME, and none has STREAM_ID. */
	if (is_sample)
		return word_at(ring,
			       start + 2 * WORD + WORDS_IF(type, IDENTIFIER) + WORDS_IF(type, IP));
	return word_at(ring, end - WORD - WORDS_IF(type, IDENTIFIER) - WORDS_IF(type, CPU) -
				     WORDS_IF(type, ID));
}

static u32 wake_bytes(void)
{
	return min(ring_size / 2, WAKE_BYTES);
}

static void ring_rest(struct lane *lane)
{
	struct ring *ring = container_of(lane, struct ring, lane);

	ring->freed = ring->tail;
	__atomic_store_n(&ring->page->tail, ring->tail, __ATOMIC_RELEASE);
	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		loop_note_backlog(lane,
				  __atomic_load_n(&ring->page->head, __ATOMIC_RELAXED) - ring->tail,
				  (3 * wake_bytes() + ring_size) / 4);
}

static void ring_take(struct lane *lane)
{
	static u64 unwrapped[RECORD_MAX / WORD];
	struct ring *ring = container_of(lane, struct ring, lane);
	const struct perf_event_header *header = oldest(ring);
	u32 size = header->size, to_end = ring_size - (ring->tail & (ring_size - 1));
	struct record record;

	if (size > to_end) {
		memcpy(unwrapped, header, to_end);
		memcpy((u8 *)unwrapped + to_end, ring->data, size - to_end);
		header = (const void *)unwrapped;
	}
	record_parse(&record, header, &ring->event->layout);
	record.event = ring->event;
	if (record.type == PERF_RECORD_SAMPLE)
		ring->pmu_sampled |= event_needs_interrupt(ring->event);
	else if (record.type == PERF_RECORD_LOST)
		ring->lost += record_lost_count(&record);
	else
		context_observe(&record);
	loop_deliver(&record);
	ring->tail += size;
	if (ring->tail - ring->freed >= FREE_BYTES)
		ring_rest(lane);
}

/*
 * The ring belongs to an idle event on mote itself. One on the target would hang up, and wake the
 * loop no more, when its thread ended or its CPU went offline. Returns -ENOMEM, unreported, if
 * the ring is too large.
 */
static int ring_map(struct ring *ring, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = true,
		.exclude_kernel = true,
		.comm = true, /* for ring_ask_lost() */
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
	memory = mmap(NULL, getpagesize() + ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED) {
		close(fd);
		return -ENOMEM;
	}
	*ring = (struct ring){
		.lane = { .fd = fd, .peek = ring_peek, .take = ring_take, .rest = ring_rest },
		.fd = fd,
		.page = memory,
		.data = (u8 *)memory + getpagesize(),
		.event = ring_tracker,
	};
	return 0;
}

u64 ring_ask_lost(struct ring *ring)
{
	char name[COMM_SIZE] = "";
	cpu_set_t before, there;

	/* Do not disturb a CPU whose ring cannot have been full. */
	if (ring->tail < ring_size / 2 || sched_getaffinity(0, sizeof(before), &before))
		return 0;
	CPU_ZERO(&there);
	CPU_SET((size_t)(ring - rings), &there);
	sched_setaffinity(0, sizeof(there), &there);
	ioctl(ring->fd, PERF_EVENT_IOC_ENABLE, 0);
	prctl(PR_GET_NAME, name);
	prctl(PR_SET_NAME, name);
	ioctl(ring->fd, PERF_EVENT_IOC_DISABLE, 0);
	sched_setaffinity(0, sizeof(before), &before);
	if (ring_is_empty(ring) || oldest(ring)->type != PERF_RECORD_LOST)
		return 0;
	return word_at(ring, ring->tail + WORD + offsetof(struct lost_body, count));
}

void rings_close(void)
{
	for (struct ring *ring = rings; ring < rings + CONFIG_MAX_CPUS; ring++) {
		if (!ring->page)
			continue;
		munmap(ring->page, getpagesize() + ring_size);
		close(ring->fd);
		ring->page = NULL;
	}
}

static u32 wanted_size(void)
{
	/* On a slow device, a pass over kallsyms keeps the loop away for a second. */
	bool names_much = IS_ENABLED(CONFIG_KERNEL_SYMBOLS) && plan_is_system_wide();
	u32 wanted = names_much ? TRACE_RING : PROFILE_RING, size = getpagesize();

	for_each_perf_event(event) {
		if (IS_ENABLED(CONFIG_DWARF) && event->attr.sample_type & PERF_SAMPLE_STACK_USER)
			wanted = STACK_RING;
		else if (!event->attr.freq && event->attr.sample_period == 1 &&
			 !event_is_dummy(event))
			wanted = max(wanted, TRACE_RING);
	}
	while (size < (sampling.ring_size ?: wanted))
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
	return fail(ENOMEM, "cannot lock memory for the kernel's rings\n"
			    "raise 'ulimit -l' or kernel.perf_event_mlock_kb");
}

int rings_open(struct event *tracker)
{
	u32 wanted = wanted_size();
	int error;

	ring_tracker = tracker;
	find_ids(tracker->attr.sample_type);
	for (ring_size = wanted;; ring_size /= 2) {
		if (ring_size < (u32)getpagesize())
			return no_memory();
		error = 0;
		for_each_cpu(cpu, present_cpus)
			error = error ?: ring_map(&rings[cpu], cpu);
		if (error != -ENOMEM)
			break;
		rings_close();
	}
	if (!error && ring_size < wanted)
		say("rings shrunk to %u KiB to fit 'ulimit -l' and kernel.perf_event_mlock_kb",
		    ring_size / KIB);
	for_each_cpu(cpu, present_cpus)
		error = error ?: loop_add_lane(&rings[cpu].lane);
	return error;
}

int ring_attach(const struct descriptor *descriptor)
{
	const struct event *event = &plan.events[descriptor->event];
	struct ring *ring = &rings[descriptor->cpu];

	if (IS_ENABLED(CONFIG_HOTPLUG) && !ring->page) {
		int error = ring_map(ring, descriptor->cpu) ?: loop_add_lane(&ring->lane);

		if (error)
			return error == -ENOMEM ? no_memory() : error;
	}
	if (ioctl(descriptor->fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		return explain_refusal(event, -errno);
	if (IS_ENABLED(CONFIG_BPF_OUTPUT) && event->opened)
		return event->opened(event, descriptor->cpu, descriptor->fd);
	return 0;
}
