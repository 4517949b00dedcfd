// SPDX-License-Identifier: MIT
/* Reads the pages of trace_pipe_raw, and counts what the kernel has lost. */
#include <fcntl.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/loop/loop.h"
#include "drivers/kernel/sysfs/cpus.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/cpu_lane.h"
#include "drivers/source/ftrace/trace_pipe.h"

#define MAX_LANES (2 * CONFIG_MAX_CPUS)
/* A page for each lane: always enough for 4K pages, and for eight lanes of 64K. */
#define PAGES_SIZE max(MAX_LANES * 4 * KIB, 512 * KIB)
/* Asking for the backlog costs as much as a few pages. */
#define PAGES_PER_LOOK	     16
#define PAGES_PER_STORM_LOOK 128

static struct cpu_lane lanes[MAX_LANES];
static unsigned int nr_lanes;
/* cpu_lane_deliver() borrows the word after an entry. */
static _Alignas(u64) u8 pages[PAGES_SIZE + sizeof(u64)];
static size_t pages_used;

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
		loop_deliver_note(lane->lane.loop, NOTE_LOSS, time, count, LOSS_KERNEL,
				  (struct bytes){ 0 });
}

static void take(struct lane *base)
{
	struct cpu_lane *lane = container_of(base, struct cpu_lane, lane);

	if (lane->page.missed)
		report_losses(lane, lane->time, lane->page.nr_missed);
	lane->page.missed = lane->in_hand = false;
	cpu_lane_deliver(lane);
}

static void note_backlog(struct cpu_lane *lane, bool has_more)
{
	u64 bytes = 0;

	if (!has_more)
		lane->nr_pages = 0;
	else if (++lane->nr_pages % (lane->lane.behind ? PAGES_PER_STORM_LOOK : PAGES_PER_LOOK) ||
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
	lane->tid = NO_TID;
	return true;
}

static u64 peek(struct lane *base)
{
	struct cpu_lane *lane = container_of(base, struct cpu_lane, lane);

	while (lane->buffer && !lane->in_hand && !lane->dry && !cpu_lane_advance(lane))
		lane->dry = !read_page(lane);
	return lane->in_hand ? lane->time : NEVER;
}

static void rest(struct lane *base)
{
	container_of(base, struct cpu_lane, lane)->dry = false;
}

static int open_lane(struct loop *loop, struct trace_buffer *buffer, u32 cpu)
{
	struct cpu_lane *lane = &lanes[nr_lanes];
	BUF(path, SETTING_NAME_MAX);

	if (nr_lanes == MAX_LANES || buffer->layout.size > PAGES_SIZE - pages_used)
		return fail(ENOSPC, "no room to read the trace of CPU %u\nraise CONFIG_MAX_CPUS",
			    cpu);
	buf_printf(&path, "%sper_cpu/cpu%u/trace_pipe_raw", buffer->folder, cpu);
	*lane = (struct cpu_lane){
		.lane = { .loop = loop, .peek = peek, .take = take, .rest = rest },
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
	return loop_add_lane(loop, &lane->lane);
}

int trace_pipe_open(struct loop *loop, struct trace_buffer *buffer)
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
		error = open_lane(loop, buffer, cpu);
		if (error)
			return error;
	}
	return 0;
}

void trace_pipe_finish(struct loop *loop)
{
	for (struct cpu_lane *lane = lanes; lane < lanes + nr_lanes; lane++)
		if (lane->buffer)
			report_losses(lane, plan_now(), 0);
}

void trace_pipe_close(struct trace_buffer *buffer)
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
