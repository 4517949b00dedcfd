// SPDX-License-Identifier: MIT
#include "core/recorder/backpressure.h"

#include "core/record/record.h"

/* On a sink of known rate, a backlog of more than this many seconds is no use to anyone. */
#define BACKLOG_SECONDS 8
#define BACKLOG_MIN	(32 * KIB)
/* Twice the largest record: coding may make it grow. */
#define RESERVE (2 * RECORD_MAX + BLOCK_MAX)

/* The backlog in sixteenths of what is allowed. Thinning doubles with each from THIN_FROM on. */
#define LEVELS	  16
#define LOW_BELOW 5
#define THIN_FROM 8
#define DROP_FROM 14

static unsigned int level(struct writer *writer)
{
	u32 allowed = writer->queue.size - RESERVE, rate = writer->traits.rate;

	if (rate && rate < allowed / BACKLOG_SECONDS)
		allowed = max(rate * BACKLOG_SECONDS, BACKLOG_MIN);
	return queue_used(&writer->queue) / (allowed / LEVELS);
}

u32 backpressure_thinning(struct writer *writer)
{
	unsigned int now = level(writer);

	if (now < THIN_FROM)
		return 1;
	return now < DROP_FROM ? 2U << (now - THIN_FROM) : 0;
}

bool backpressure_admits_sideband(struct writer *writer)
{
	return queue_fits(&writer->queue, RESERVE);
}

bool backpressure_is_low(struct writer *writer)
{
	return level(writer) < LOW_BELOW;
}
