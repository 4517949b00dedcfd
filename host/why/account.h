/* SPDX-License-Identifier: MIT */
/*
 * An account: how one task spent some time, by cause. Where it waited for another task, that one's
 * account of the same time follows. Names and stacks are interned, so it outlives its session.
 */
#pragma once

#include "host/sched/wait_kind.h"
#include "host/why/lives.h"

/* Accounts in a row, and the share of its account from which a cause is followed. */
#define CHAIN_MAX	 8
#define FOLLOWED_PERCENT 10

struct account;

struct cause {
	enum time_kind kind;
	u64 time;
	u64 count; /* of waits */
	/* A wait's system call; the function with most of the samples of running. Or NULL. */
	const char *function;
	const struct stack *stack; /* the commonest, or NULL */
	bool is_open;		   /* a wait was not seen to end */

	/* Who has most of the time: a waker, an interrupt, or the holder of a CPU. */
	struct sched_actor other;
	u64 other_time;
	struct account *other_account; /* or NULL */
	bool other_is_untraced;
};

struct account {
	struct sched_actor task;
	u64 time;
	GArray *causes; /* of struct cause, the largest first; their times add up to @time */
};

struct account *account_new(struct sched_actor task, u64 time);
/* Sorts its causes, once they are all there. */
void account_sort(struct account *account);
/* Of the whole period of @lives. */
struct account *account_of(const struct lives *lives, struct sched_actor task);
void account_free(struct account *account);

static inline struct cause *account_cause(const struct account *account, guint index)
{
	return &g_array_index(account->causes, struct cause, index);
}
