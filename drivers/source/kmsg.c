// SPDX-License-Identifier: MIT
/*
 * The kernel log as a lane. Its stamps are on the scheduler's clock, which user space cannot read.
 * No line is read before it is written, so the smallest distance seen from the monotonic clock is
 * the best guess at their offset; it is allowed to grow as fast as two clocks can drift apart.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/loop/loop.h"
#include "drivers/kernel/file.h"
#include "drivers/plan.h"
#include "drivers/source/sources.h"
#include "os/clock.h"

#define KMSG "/dev/kmsg"
/* The kernel refuses a read that has no room for the whole record. */
#define KMSG_RECORD_MAX (8 * KIB)
#define DRIFT_DIVISOR	2000
#define LEVEL_MASK	7

enum kmsg_mode kmsg_mode;

static char line[KMSG_RECORD_MAX + 1];
static const char *text;
static u64 level, line_time = NEVER, next_sequence, missed;
static s64 offset = INT64_MAX / 2;

/* priority,sequence,microseconds,flags;text */
static bool parse_line(void)
{
	static u64 last_read;
	u64 sequence, stamp, now = clock_read(CLOCK_MONOTONIC);
	const char *at = line;

	if (!scan_number(&at, 10, &level) || !scan_literal(&at, ",") ||
	    !scan_number(&at, 10, &sequence) || !scan_literal(&at, ",") ||
	    !scan_number(&at, 10, &stamp) || !strchr(at, ';'))
		return false;
	text = strchr(at, ';') + 1;
	stamp *= NSEC_PER_USEC;
	offset += (s64)((now - last_read) / DRIFT_DIVISOR);
	offset = min(offset, (s64)(now - stamp));
	last_read = now;
	if (plan.clock != CLOCK_MONOTONIC)
		stamp += plan_now() - now;
	line_time = max((s64)stamp + offset, 1);
	if (next_sequence)
		missed += sequence - next_sequence;
	next_sequence = sequence + 1;
	return true;
}

static u64 peek(struct lane *lane)
{
	while (line_time == NEVER) {
		ssize_t size = read(lane->fd, line, KMSG_RECORD_MAX);

		/* EPIPE: the log has overwritten lines, which the next number will show. */
		if (size <= 0 && (size == 0 || errno != EPIPE))
			break;
		line[max(size, 0)] = '\0';
		parse_line();
	}
	return line_time;
}

static void take(struct lane *lane)
{
	u64 time = line_time;

	if (missed)
		loop_deliver_loss(lane->loop, missed);
	missed = 0;
	line_time = NEVER;
	loop_deliver_note(lane->loop, NOTE_KMSG, time, level & LEVEL_MASK, 0,
			  (struct bytes){ (const u8 *)text, strcspn(text, "\n") });
}

static struct lane lane = { .fd = -1, .peek = peek, .take = take };

static int open_log(struct loop *loop)
{
	if (!kmsg_mode)
		return 0;
	lane.fd = file_open(O_RDONLY | O_NONBLOCK, KMSG);
	if (lane.fd < 0)
		return fail(-lane.fd,
			    "cannot read " KMSG ": %m\n"
			    "it needs CONFIG_PRINTK, and CAP_SYSLOG or kernel.dmesg_restrict=0");
	/* A line of its own gives the offset before any line that matters. */
	lseek(lane.fd, 0, SEEK_END);
	file_write("<7>mote: reading the kernel log\n", KMSG);
	while (peek(&lane) != NEVER)
		line_time = NEVER;
	if (kmsg_mode == KMSG_FROM_BOOT) {
		lseek(lane.fd, 0, SEEK_SET);
		next_sequence = 0;
	}
	return loop_add_lane(loop, &lane);
}

const struct source kmsg_source = {
	.open = open_log,
};
