// SPDX-License-Identifier: MIT
/* From the pages of trace_pipe_raw to records. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/ftrace/clock.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/pipe/loop.h"
#include "core/pipe/plan.h"
#include "core/task/tasks.h"
#include "drivers/kernel/sysfs/cpus.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/source/ftrace/lanes.h"

#define MAX_LANES (2 * CONFIG_MAX_CPUS)
/* A page for each lane: always enough for 4K pages, and for eight lanes of 64K. */
#define PAGES_SIZE max(MAX_LANES * 4 * KIB, 512 * KIB)
/* The kernel cuts a marker, which is the longest entry, at 4 KiB. */
#define PAYLOAD_MAX   (4 * KIB + 64)
#define NR_HINTS      64
#define NR_THREADS    256
#define STATUS_HEAD   256 /* of /proc/TID/status, which holds the Tgid line */
#define MARKER_FIELDS 8
/* Asking for the backlog costs as much as a page. */
#define PAGES_PER_LOOK 16

struct cpu_lane {
	struct lane lane;
	struct buffer *buffer; /* NULL once it is closed */
	u32 cpu;
	int fd;
	u8 *bytes;
	struct ftrace_page page;
	u64 time;     /* of the entry in hand, on the plan's clock */
	u64 reported; /* of the kernel's count of losses */
	u32 nr_pages; /* since it was last empty */
	bool in_hand;
	bool dry; /* it had no more in this pass of the merge */
};

static struct cpu_lane lanes[MAX_LANES];
static unsigned int nr_lanes;
static u8 pages[PAGES_SIZE];
static size_t pages_used;

static struct event *hints[NR_HINTS];
static u64 hand_over_time = NEVER;
static u16 marker_id;
static struct tracepoint_field marker_text;
/* The common fields are the same in every format. */
static struct tracepoint_field type_field, pid_field;

static void learn_common_fields(const struct tracepoint *format)
{
	const struct tracepoint_field *type = tracepoint_field(format, "common_type");
	const struct tracepoint_field *pid = tracepoint_field(format, "common_pid");

	if (type && pid) {
		type_field = *type;
		pid_field = *pid;
	}
}

void lanes_take_event(struct event *event)
{
	const struct tracepoint *format = event->layout.tracepoint;

	event->flags |= NOTE_EVENT_FTRACE;
	event->attr = (struct perf_event_attr){
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(event->attr),
		.config = format->id,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
			       PERF_SAMPLE_RAW,
	};
	layout_init(&event->layout, &event->attr, event - plan.events);
	event->layout.tracepoint = format;
	learn_common_fields(format);
}

int lanes_take_markers(void)
{
	struct tracepoint_field fields[MARKER_FIELDS];
	char names[MARKER_FIELDS * 32];
	struct tracepoint_store store = { fields, names, ARRAY_SIZE(fields), sizeof(names), 0, 0 };
	struct tracepoint format;
	int error = tracefs_parse_format("ftrace:print", &format, &store);
	const struct tracepoint_field *text = error ? NULL : tracepoint_field(&format, "buf");

	if (!text)
		return fail(error ? -error : EBADMSG, "cannot read the format of markers: %m");
	marker_text = *text;
	marker_id = format.id;
	learn_common_fields(&format);
	return 0;
}

void lanes_hand_over(u64 time)
{
	hand_over_time = min(hand_over_time, time);
}

/* The event of format @id that is ftrace's, or that is not. */
static struct event *find_event(u64 id, bool of_ftrace)
{
	for_each_event(event)
		if (event->attr.type == PERF_TYPE_TRACEPOINT && event->attr.config == id &&
		    !!(event->flags & NOTE_EVENT_FTRACE) == of_ftrace)
			return event;
	return NULL;
}

static struct event *event_of(u64 id, u64 time)
{
	struct event **hint = &hints[id % NR_HINTS];

	if (!*hint || (*hint)->attr.config != id)
		*hint = find_event(id, true);
	return time >= hand_over_time && find_event(id, false) ? NULL : *hint;
}

/* An entry has only the thread's id. One that has exited unseen counts as a process. */
static u32 process_of(u32 tid)
{
	static struct thread {
		u32 tid, pid;
	} threads[NR_THREADS];
	struct thread *thread = &threads[tid % NR_THREADS];
	const struct task *task = tid ? task_find(tid) : NULL;
	char status[STATUS_HEAD];
	const char *cursor;
	u64 pid = tid;

	if (!tid || task)
		return task ? task->pid : 0;
	if (thread->tid == tid)
		return thread->pid;
	if (file_read(status, sizeof(status), "/proc/%u/status", tid) > 0) {
		cursor = strstr(status, "\nTgid:");
		if (cursor && scan_literal(&cursor, "\nTgid:"))
			scan_number(&cursor, 10, &pid);
	}
	*thread = (struct thread){ tid, pid };
	return pid;
}

static void deliver_note(enum note_type type, u64 time, u64 a, u64 b, struct bytes data)
{
	struct note_storage storage;
	struct record record;

	note_build(&record, &storage, type, time, a, b, data.at, data.size);
	loop_deliver(&record);
}

static void deliver_mark(const struct cpu_lane *lane, u32 tid)
{
	struct bytes text = tracepoint_text(&marker_text, lane->page.payload);

	while (text.size && (text.at[text.size - 1] == '\n' || text.at[text.size - 1] == '\r'))
		text.size--;
	deliver_note(NOTE_MARK, lane->time, process_of(tid), 0, text);
}

static void deliver_sample(const struct cpu_lane *lane, struct event *event, u32 tid)
{
	static u8 raw[PAYLOAD_MAX + sizeof(u64)];
	u32 size = min(lane->page.payload.size, PAYLOAD_MAX);
	struct record record = {
		.type = PERF_RECORD_SAMPLE,
		.misc = PERF_RECORD_MISC_KERNEL,
		.layout = &event->layout,
		.event = event,
		.sample = { .pid = process_of(tid),
			    .tid = tid,
			    .time = lane->time,
			    .cpu = lane->cpu },
	};

	/* In perf's form, the payload and the word that holds its size end on 8 bytes. */
	memcpy(raw, lane->page.payload.at, size);
	memset(raw + size, 0, sizeof(u64));
	record.sample.raw.at = raw;
	record.sample.raw.size = ALIGN_UP(size + sizeof(u32), sizeof(u64)) - sizeof(u32);
	loop_deliver(&record);
}

/* A full page has no room for its count, so the CPU's running total is asked for. */
static u64 count_losses(struct cpu_lane *lane, u64 fallback)
{
	u64 total, more = 0, count;

	if (!buffer_statistic(lane->buffer, lane->cpu, "\noverrun:", &total))
		return fallback;
	if (!lane->in_hand)
		buffer_statistic(lane->buffer, lane->cpu, "\ndropped events:", &more);
	total += more;
	count = total - min(lane->reported, total);
	lane->reported += count;
	return count;
}

static void report_losses(struct cpu_lane *lane, u64 time, u64 fallback)
{
	u64 count = count_losses(lane, fallback);

	if (count)
		deliver_note(NOTE_LOSS, time, count, LOSS_KERNEL, (struct bytes){ lane->bytes, 0 });
}

static bool is_own(u32 tid)
{
	return tid && (tid == (u32)plan.own_tids[0] || tid == (u32)plan.own_tids[1]);
}

static void take(struct lane *base)
{
	struct cpu_lane *lane = container_of(base, struct cpu_lane, lane);
	u64 id = tracepoint_number(&type_field, lane->page.payload);
	u32 tid = tracepoint_number(&pid_field, lane->page.payload);
	struct event *event = event_of(id, lane->time);

	if (lane->page.missed)
		report_losses(lane, lane->time, lane->page.nr_missed);
	lane->page.missed = lane->in_hand = false;

	/* Before Linux 5.7 the tracers cannot leave a task out. A switch away from mote stays. */
	if (event && (!is_own(tid) || !strncmp(event->name, "sched:", strlen("sched:"))))
		deliver_sample(lane, event, tid);
	else if (id && id == marker_id)
		deliver_mark(lane, tid);
}

static void note_backlog(struct cpu_lane *lane, bool has_more)
{
	u64 bytes = 0;

	if (!has_more)
		lane->nr_pages = 0;
	else if (++lane->nr_pages % PAGES_PER_LOOK ||
		 !buffer_statistic(lane->buffer, lane->cpu, "\nbytes:", &bytes))
		return;
	loop_note_backlog(&lane->lane, bytes, lane->buffer->size / 3);
}

static bool read_page(struct cpu_lane *lane)
{
	const struct ftrace_page_layout *layout = &lane->buffer->layout;
	ssize_t got = read(lane->fd, lane->bytes, layout->size);
	bool missed = lane->page.missed;

	/* A CPU that has never been online has no buffer, and polling it fails at once. */
	lane->lane.fd = got < 0 && errno == ENODEV ? -1 : lane->fd;
	note_backlog(lane, got > 0);
	if (got <= 0)
		return false;
	ftrace_page_open(&lane->page, layout, lane->bytes, got);
	lane->page.missed |= missed;
	return true;
}

static u64 peek(struct lane *base)
{
	struct cpu_lane *lane = container_of(base, struct cpu_lane, lane);

	while (lane->buffer && !lane->in_hand && !lane->dry) {
		int found = ftrace_page_next(&lane->page);

		if (found > 0) {
			u64 time = time_from_buffer(lane->page.time, lane->buffer->clock_offset);

			/* A record with the time 0 would count as having none. */
			lane->time = max(time, 1);
			lane->in_hand = true;
		} else {
			lane->dry = !read_page(lane);
		}
	}
	return lane->in_hand ? lane->time : NEVER;
}

static void rest(struct lane *base)
{
	container_of(base, struct cpu_lane, lane)->dry = false;
}

static int open_lane(struct buffer *buffer, u32 cpu)
{
	struct cpu_lane *lane = &lanes[nr_lanes];
	BUF(path, SETTING_NAME_MAX);

	if (nr_lanes == MAX_LANES || buffer->layout.size > sizeof(pages) - pages_used)
		return fail(ENOSPC, "no room to read the trace of CPU %u\nraise CONFIG_MAX_CPUS",
			    cpu);
	buf_printf(&path, "%sper_cpu/cpu%u/trace_pipe_raw", buffer->folder, cpu);
	*lane = (struct cpu_lane){
		.lane = { .peek = peek, .take = take, .rest = rest },
		.buffer = buffer,
		.cpu = cpu,
		.fd = setting_open(path.text, O_RDONLY | O_NONBLOCK),
		.bytes = pages + pages_used,
	};
	if (lane->fd < 0)
		return fail(-lane->fd, "cannot open %s/%s: %m", tracefs_root, path.text);
	nr_lanes++;
	pages_used += buffer->layout.size;
	read_page(lane);
	return loop_add_lane(&lane->lane);
}

int lanes_open(struct buffer *buffer)
{
	char text[SETTING_VALUE_MAX];
	int error = buffer_read(buffer, "events/header_page", text, sizeof(text));

	if (error >= 0)
		error = ftrace_page_layout_parse(&buffer->layout, text);
	if (!error)
		error = cpus_read_present(text);
	if (error < 0)
		return fail(-error, "cannot learn the CPUs and page layout of the trace: %m");

	buffer->reading = true;
	for_each_cpu(cpu, text) {
		error = open_lane(buffer, cpu);
		if (error)
			return error;
	}
	return 0;
}

void lanes_finish(void)
{
	for (struct cpu_lane *lane = lanes; lane < lanes + nr_lanes; lane++)
		if (lane->buffer)
			report_losses(lane, loop_now(), 0);
}

void lanes_close(struct buffer *buffer)
{
	buffer->reading = false;
	for (struct cpu_lane *lane = lanes; lane < lanes + nr_lanes; lane++) {
		if (lane->buffer == buffer) {
			close(lane->fd);
			lane->buffer = NULL;
			lane->in_hand = false;
			lane->lane.fd = -1;
		}
	}
}
