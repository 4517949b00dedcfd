/* SPDX-License-Identifier: MIT */
#include "drivers/sink/pace.h"
#include "os/clock.h"

/* What an idle sink may catch up. Without any, each late wake-up would leave a link silent. */
#define CREDIT (100 * NSEC_PER_MSEC)

/* A flush costs up to one unit of padding. Leave at least three quarters of the rate for data. */
#define UNITS_PER_FLUSH 4

static bool pacing(const struct pace *pace)
{
	return IS_ENABLED(CONFIG_SINK_PACING) && pace->rate;
}

static u64 cost(const struct pace *pace, u64 bytes)
{
	return bytes * NSEC_PER_SEC / pace->rate;
}

void pace_start(struct pace *pace, struct sink_traits *traits, u64 limit)
{
	if (!IS_ENABLED(CONFIG_SINK_PACING))
		return;
	if (limit && limit < (traits->rate ? traits->rate : UINT32_MAX))
		traits->rate = limit;
	pace->rate = traits->rate;
	pace->paid_at = clock_read(CLOCK_MONOTONIC);
	if (pace->rate && traits->write_unit * UNITS_PER_FLUSH > pace->rate)
		traits->flush_time = cost(pace, traits->write_unit) * UNITS_PER_FLUSH;
}

void pace_wait(const struct pace *pace)
{
	struct timespec until;

	if (!pacing(pace))
		return;
	until.tv_sec = (time_t)(pace->paid_at / NSEC_PER_SEC);
	until.tv_nsec = (long)(pace->paid_at % NSEC_PER_SEC);
	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		continue;
}

void pace_spend(struct pace *pace, u64 bytes)
{
	u64 now;

	if (!pacing(pace))
		return;
	now = clock_read(CLOCK_MONOTONIC);
	if (pace->paid_at + CREDIT < now)
		pace->paid_at = now - CREDIT;
	pace->paid_at += cost(pace, bytes);
}
