/* SPDX-License-Identifier: MIT */
#include "core/lib/clock.h"
#include "drivers/sink/pace.h"

/* What an idle sink may catch up. Without any, each late wake-up would leave a link silent. */
#define CREDIT (100 * NSEC_PER_MSEC)

/* A flush costs up to one unit of padding. Leave at least three quarters of the rate for data. */
#define UNITS_PER_FLUSH 4

static u32 rate;
static u64 paid_at;

static bool pacing(void)
{
	return IS_ENABLED(CONFIG_SINK_PACING) && rate;
}

static u64 cost(u64 bytes)
{
	return bytes * NSEC_PER_SEC / rate;
}

void pace_start(struct sink_traits *traits, u64 limit)
{
	if (!IS_ENABLED(CONFIG_SINK_PACING))
		return;
	if (limit && limit < (traits->rate ? traits->rate : UINT32_MAX))
		traits->rate = limit;
	rate = traits->rate;
	paid_at = clock_read(CLOCK_MONOTONIC);
	if (rate && traits->write_unit * UNITS_PER_FLUSH > rate)
		traits->flush_time = cost(traits->write_unit) * UNITS_PER_FLUSH;
}

void pace_wait(void)
{
	struct timespec until;

	if (!pacing())
		return;
	until.tv_sec = (time_t)(paid_at / NSEC_PER_SEC);
	until.tv_nsec = (long)(paid_at % NSEC_PER_SEC);
	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		continue;
}

void pace_spend(u64 bytes)
{
	u64 now;

	if (!pacing())
		return;
	now = clock_read(CLOCK_MONOTONIC);
	if (paid_at + CREDIT < now)
		paid_at = now - CREDIT;
	paid_at += cost(bytes);
}
