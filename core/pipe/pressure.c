// SPDX-License-Identifier: MIT
#include "core/pipe/pressure.h"

#include "core/pipe/loop.h"
#include "core/pipe/writer.h"

/* On a sink of known rate, a backlog of more than this many seconds is no use to anyone. */
#define BACKLOG_SECONDS 8
#define BACKLOG_MIN	(32 * KIB)
/* Twice the largest record: coding may make it grow. */
#define RESERVE (2 * RECORD_MAX + BLOCK_MAX)

/* The backlog in sixteenths of what is allowed. N doubles with each from THIN_FROM on. */
#define LEVELS	  16
#define THIN_FROM 8
#define DROP_FROM 14

/* Stepping by the golden ratio picks evenly, yet never falls in step with CPUs or events. */
#define GOLDEN_STEP 0x9e3779b9u

static unsigned int thinning_log2;
static u64 lost_samples, lost_sideband, thinned;
static bool names_lost;

static unsigned int level(void)
{
	u32 allowed = writer.queue.size - RESERVE;

	if (writer.traits.rate && writer.traits.rate < allowed / BACKLOG_SECONDS)
		allowed = max(writer.traits.rate * BACKLOG_SECONDS, BACKLOG_MIN);
	return queue_used(&writer.queue) / (allowed / LEVELS);
}

void pressure_repeat(void)
{
	if (thinning_log2)
		emit_note(NOTE_THINNING, BIT(thinning_log2), 0, NULL, 0);
}

void pressure_report(void)
{
	if (!queue_fits(&writer.queue, RESERVE))
		return;
	if (lost_samples)
		emit_note(NOTE_LOSS, lost_samples, LOSS_SINK, NULL, 0);
	if (lost_sideband)
		emit_note(NOTE_LOSS, lost_sideband, LOSS_SIDE_BAND, NULL, 0);
	lost_samples = lost_sideband = 0;
}

bool pressure_admit_sample(const struct event *event)
{
	static u32 phase;
	unsigned int now = level(), log2 = now < THIN_FROM ? 0 : now - THIN_FROM + 1;

	if (now >= DROP_FROM) {
		lost_samples++;
		return false;
	}
	if (lost_samples)
		pressure_report();
	if (!(event->flags & NOTE_EVENT_PROFILE))
		return true;
	if (log2 != thinning_log2) {
		thinning_log2 = log2;
		emit_note(NOTE_THINNING, BIT(log2), 0, NULL, 0);
	}
	phase += GOLDEN_STEP;
	if (phase <= UINT32_MAX >> log2)
		return true;
	thinned++;
	return false;
}

bool pressure_admit_sideband(void)
{
	if (queue_fits(&writer.queue, RESERVE))
		return true;
	lost_sideband++;
	names_lost = true;
	return false;
}

bool pressure_wants_segment(void)
{
	if (!names_lost || level() >= DROP_FROM)
		return false;
	names_lost = false;
	return true;
}

bool pressure_is_low(void)
{
	return level() < THIN_FROM - 3;
}

u64 pressure_unreported(void)
{
	return lost_samples + lost_sideband;
}

u64 pressure_thinned(void)
{
	return thinned;
}
