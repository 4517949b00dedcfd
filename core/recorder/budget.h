/* SPDX-License-Identifier: MIT */
/*
 * The budget of a logbook: token buckets that let no more than its share of the ring be written in
 * any period of --keep. Each kind of record has a bucket, so that a storm of one starves no other,
 * and what one does not use goes to the others. Times are monotonic.
 */
#pragma once

#include "core/lib/types.h"

enum account {
	ACCOUNT_VITALS,
	ACCOUNT_SAMPLES,
	ACCOUNT_LOG, /* and marks and triggers */
	NR_ACCOUNTS,
};

struct budget {
	s64 balance[NR_ACCOUNTS]; /* in bytes */
	/* A balance stays within BUDGET_RESERVES of this above 0, and about BUDGET_DEBTS below. */
	s64 reserve;
	u64 byte_time; /* it earns a byte in this many nanoseconds */
	u64 paid_until;
};

#define BUDGET_RESERVES 3
#define BUDGET_DEBTS	2

/* The least that a logbook must hold to reach back for @keep. */
u64 budget_least_bytes(u64 keep);
/* Sets the rate for a logbook that holds @bytes, which is at least that. It may be called again. */
void budget_set(struct budget *budget, u64 bytes, u64 keep);
void budget_start(struct budget *budget, u64 now);
void budget_earn(struct budget *budget, u64 now);
