// SPDX-License-Identifier: MIT
/* From the entries of a trace buffer to records. */
#include "drivers/source/ftrace/cpu_lane.h"

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/describe/kernel_names.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/trace_pipe.h"

/* The kernel cuts a marker, which is the longest entry, at 4 KiB. */
#define PAYLOAD_MAX   (4 * KIB + 64)
#define NR_HINTS      64
#define NR_THREADS    256
#define STATUS_HEAD   256 /* of /proc/TID/status, which holds the Tgid line */
#define MARKER_FIELDS 8

/* How every entry starts, in any kernel and with any size of word. */
struct common_fields {
	u16 type;
	u8 flags, preempt_count;
	u32 tid;
};

static struct recorder *detail; /* NULL for live text */
static struct record sample;	/* of the entry in hand; its other fields stay zero */
static struct event *hints[NR_HINTS];
static u64 hand_over_time = NEVER;
static u16 marker_id;
static struct tracepoint_field marker_text;

void trace_pipe_take_event(struct event *event)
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
}

int trace_pipe_take_markers(void)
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
	return 0;
}

void trace_pipe_record_to(struct recorder *recorder)
{
	detail = recorder;
}

void trace_pipe_hand_over(u64 time)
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

static HOT_INLINE struct event *event_of(u64 id, u64 time)
{
	struct event **hint = &hints[id % NR_HINTS];

	if (!*hint || (*hint)->attr.config != id)
		*hint = find_event(id, true);
	return time >= hand_over_time && find_event(id, false) ? NULL : *hint;
}

/* An entry has only the thread's id. One that has exited unseen counts as a process. */
static u32 process_of(const struct cpu_lane *lane, u32 tid)
{
	static struct thread {
		u32 tid, pid;
	} threads[NR_THREADS];
	struct thread *thread = &threads[tid % NR_THREADS];
	const struct task *task = tid ? task_find(lane->lane.loop->tasks, tid) : NULL;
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

static void deliver_mark(const struct cpu_lane *lane)
{
	struct bytes text = tracepoint_text(&marker_text, lane->page.payload);

	while (text.size && (text.at[text.size - 1] == '\n' || text.at[text.size - 1] == '\r'))
		text.size--;
	loop_deliver_note(lane->lane.loop, NOTE_MARK, lane->time, lane->pid, lane->tid, text);
}

/*
 * In perf's form, the payload and the word that holds its size end on 8 bytes. To spare a copy, the
 * padding is put in the page for the length of the call. Returns false if a repeat is refused.
 */
static ALWAYS_INLINE bool deliver_entry(const struct cpu_lane *lane, struct event *event,
					bool is_repeat)
{
	struct bytes payload = lane->page.payload;
	u32 size = min(payload.size, PAYLOAD_MAX), next;
	u8 *padding = (u8 *)payload.at + size;
	bool is_taken = true;

	sample.layout = &event->layout;
	sample.event = event;
	sample.sample.time = lane->time;
	sample.sample.raw.at = payload.at;
	sample.sample.raw.size = size | sizeof(u32);

	memcpy(&next, padding, sizeof(next));
	memset(padding, 0, sizeof(next));
	if (is_repeat && IS_ENABLED(CONFIG_KERNEL_SYMBOLS) && !plan.no_symbols)
		kernel_names_want_fields(detail, &sample);
	if (is_repeat)
		is_taken = recorder_repeat(detail, &sample);
	else
		loop_deliver(lane->lane.loop, &sample);
	memcpy(padding, &next, sizeof(next));
	return is_taken;
}

static HOT_INLINE struct common_fields common_fields(const struct cpu_lane *lane)
{
	struct common_fields common = { 0 };

	if (lane->page.payload.size >= sizeof(common))
		memcpy(&common, lane->page.payload.at, sizeof(common));
	return common;
}

/*
 * In a storm, what follows in this page and thread goes straight to the recorder. It may so
 * overtake the other lanes by a page, which the host sorts out.
 */
static void repeat_sample(struct cpu_lane *lane)
{
	while (cpu_lane_advance(lane)) {
		struct common_fields common = common_fields(lane);
		struct event *event = event_of(common.type, lane->time);

		if (!event || common.tid != lane->tid || !deliver_entry(lane, event, true))
			return;
	}
}

static void deliver_sample(struct cpu_lane *lane, struct event *event)
{
	const struct loop *loop = lane->lane.loop;

	sample.type = PERF_RECORD_SAMPLE;
	sample.misc = PERF_RECORD_MISC_KERNEL;
	sample.sample.pid = lane->pid;
	sample.sample.tid = lane->tid;
	sample.sample.cpu = lane->cpu;
	lane->buffer->has_yielded = true;
	deliver_entry(lane, event, false);
	if (IS_ENABLED(CONFIG_OPTIMIZE_HOT) && loop->lanes_behind && detail &&
	    loop_passes_all(loop))
		repeat_sample(lane);
}

static bool is_own(u32 tid)
{
	for (const pid_t *own = plan.own_tids; *own; own++)
		if (tid == (u32)*own)
			return true;
	return false;
}

void cpu_lane_deliver(struct cpu_lane *lane)
{
	struct common_fields common = common_fields(lane);
	struct event *event = event_of(common.type, lane->time);

	if (!event && (!common.type || common.type != marker_id))
		return;

	if (common.tid != lane->tid) {
		lane->tid = common.tid;
		lane->pid = process_of(lane, common.tid);
		lane->is_own = is_own(common.tid);
	}
	/* Before Linux 5.7 the tracers cannot leave a task out. A switch away from mote stays. */
	if (event && (!lane->is_own || event->is_trigger ||
		      !strncmp(event->name, "sched:", strlen("sched:"))))
		deliver_sample(lane, event);
	else if (common.type == marker_id)
		deliver_mark(lane);
}
