// SPDX-License-Identifier: MIT
#include "core/recorder/budget.h"

/* The reserve is two hours of a month. It has to cover the names that a new segment repeats. */
#define RESERVE_DIVISOR 360
#define RESERVE_MIN	(3 * KIB)
/* What the buckets can hold and owe, all together, in reserves. */
#define SLACK (NR_ACCOUNTS * (BUDGET_RESERVES + BUDGET_DEBTS))

/* The least that is of use: a merged reading of the vitals and a few stacks, this often. */
#define LEAST_BYTES    512
#define LEAST_INTERVAL (3600 * NSEC_PER_SEC)
#define LEAST_ENTRIES  60

/* Bytes are earned in lots, of which each account gets its part. */
#define LOT 8
static const u8 parts[NR_ACCOUNTS] = {
	[ACCOUNT_VITALS] = 5,
	[ACCOUNT_SAMPLES] = 2,
	[ACCOUNT_LOG] = 1,
};

u64 budget_least_bytes(u64 keep)
{
	return max(keep / LEAST_INTERVAL, LEAST_ENTRIES) * LEAST_BYTES + SLACK * RESERVE_MIN;
}

void budget_set(struct budget *budget, u64 bytes, u64 keep)
{
	budget->reserve = max(bytes / RESERVE_DIVISOR, RESERVE_MIN);
	budget->byte_time = keep / (bytes - SLACK * budget->reserve) + 1;
}

/* A device may reboot often, so a start gets little credit: a boot's log, and its first stacks. */
void budget_start(struct budget *budget, u64 now)
{
	budget->paid_until = now;
	budget->balance[ACCOUNT_VITALS] = 0;
	budget->balance[ACCOUNT_SAMPLES] = budget->balance[ACCOUNT_LOG] = budget->reserve;
}

void budget_earn(struct budget *budget, u64 now)
{
	u64 lot_time = LOT * budget->byte_time, lots = (now - budget->paid_until) / lot_time;
	s64 most = BUDGET_RESERVES * budget->reserve, spare = 0;

	budget->paid_until += lots * lot_time;
	for (enum account account = 0; account < NR_ACCOUNTS; account++) {
		s64 *balance = &budget->balance[account];

		*balance += lots * parts[account];
		spare += max(*balance - most, 0);
		*balance = min(*balance, most);
	}
	for (enum account account = 0; account < NR_ACCOUNTS; account++) {
		s64 taken = min(spare, most - budget->balance[account]);

		budget->balance[account] += taken;
		spare -= taken;
	}
}
