// SPDX-License-Identifier: MIT
#include "host/why/account.h"

#include "host/symbols/intern.h"
#include "host/why/tally.h"

/* The part of an interval that lies in one of the periods, and the time that a cause has of it. */
struct piece {
	const struct sched_interval *interval;
	struct period period;
	u64 time;
};

/* The tasks whose accounts are under way, the latest first. */
struct chain {
	const struct chain *before;
	u32 tid;
	unsigned int length;
	bool held_a_cpu; /* so its own waits are no matter */
};

struct drawing_up {
	const struct lives *lives;
	const struct life *life;
	struct account *account;
	GPtrArray *pieces; /* for each cause, a GArray of them */
};

static struct account *draw_up(const struct lives *lives, struct sched_actor task,
			       const GArray *periods, const struct chain *chain);

static void add(struct drawing_up *work, enum time_kind kind, const char *function, u64 count,
		struct piece piece)
{
	GArray *causes = work->account->causes;
	struct cause *cause;
	guint i = 0;

	if (!piece.time)
		return;
	while (i < causes->len && (account_cause(work->account, i)->kind != kind ||
				   account_cause(work->account, i)->function != function))
		i++;
	if (i == causes->len) {
		g_array_append_vals(causes, &(struct cause){ kind, .function = function }, 1);
		g_ptr_array_add(work->pieces, g_array_new(false, false, sizeof(piece)));
	}
	cause = account_cause(work->account, i);
	cause->time += piece.time;
	cause->count += count;
	if (piece.interval)
		g_array_append_val(work->pieces->pdata[i], piece);
}

static void add_active(struct drawing_up *work, const struct sched_interval *interval,
		       struct period period)
{
	u64 length = period_length(period);
	struct active_details part = active_share(interval->active, length,
						  interval->end - interval->start);

	add(work, TIME_RUNNING, NULL, 0,
	    (struct piece){ interval, period, active_running(&part, length) });
	add(work, TIME_INTERRUPTS, NULL, 0, (struct piece){ interval, period, part.interrupts });
	add(work, TIME_RUNNABLE, NULL, 0, (struct piece){ .time = part.short_runnable });
	add(work, TIME_SHORT, NULL, (u64)(part.nr_short + 0.5),
	    (struct piece){ .time = part.short_asleep });
}

static void add_wait(struct drawing_up *work, const struct sched_interval *interval,
		     struct period period)
{
	const struct stack *stack = interval->wait.stack;
	enum time_kind kind = wait_kind(interval);
	const char *call = NULL;

	if (kind != TIME_RUNNABLE && interval->wait.is_sampled)
		kind = TIME_SHORT;
	else if (kind != TIME_RUNNABLE && kind != TIME_FAULT && stack)
		call = stack_system_call(stack);
	add(work, kind, call, 1, (struct piece){ interval, period, period_length(period) });
}

static void add_unknown(struct drawing_up *work, struct period period)
{
	const GArray *losses = work->lives->losses;
	enum time_kind kind = TIME_UNKNOWN;

	if (!period_length(period))
		return;
	for (guint i = 0; i < losses->len && kind != TIME_LOST; i++)
		if (!period_is_empty(
			    period_overlap(period, g_array_index(losses, struct period, i))))
			kind = TIME_LOST;
	add(work, kind, NULL, 0, (struct piece){ .time = period_length(period) });
}

/* @next is the first interval that may reach into @period, and is moved on for the next one. */
static void split(struct drawing_up *work, struct period period, guint *next)
{
	const GArray *intervals = work->life ? work->life->intervals : NULL;

	for (; intervals && *next < intervals->len; ++*next) {
		const struct sched_interval *interval =
			&g_array_index(intervals, struct sched_interval, *next);
		struct period part =
			period_overlap(period, (struct period){ interval->start, interval->end });

		if (period_length(part)) {
			add_unknown(work, (struct period){ period.first, part.first });
			(interval->state == TASK_RUNNING ? add_active : add_wait)(work, interval,
										  part);
			period.first = part.last;
		}
		if (interval->end > period.last)
			break;
	}
	add_unknown(work, period);
}

static void find_hot_function(struct cause *cause, const GArray *samples, const GArray *pieces)
{
	g_autoptr(GHashTable) functions = tally_new(), stacks = tally_new();
	g_autoptr(GPtrArray) within = g_ptr_array_new();
	u64 count;

	for (guint i = 0, at = 0; i < samples->len && at < pieces->len;) {
		const struct life_sample *sample = &g_array_index(samples, struct life_sample, i);
		struct period period = g_array_index(pieces, struct piece, at).period;

		if (period_holds(period, sample->time)) {
			g_ptr_array_add(within, (void *)sample->stack);
			tally_add(functions, stack_leaf(sample->stack)->function, 1);
		}
		if (sample->time > period.last)
			at++;
		else
			i++;
	}
	cause->function = tally_top(functions, &count);
	for (guint i = 0; i < within->len; i++)
		if (stack_leaf(within->pdata[i])->function == cause->function)
			tally_add(stacks, within->pdata[i], 1);
	cause->stack = tally_top(stacks, &count);
}

/* The other party of a piece, and how much of its time that one has. */
static struct sched_actor other_of(const struct cause *cause, const struct piece *piece, u64 *time)
{
	const struct sched_interval *interval = piece->interval;

	*time = piece->time;
	if (cause->kind == TIME_INTERRUPTS)
		return (struct sched_actor){ interval->active.interrupt, 0, WAIT_NO_PRIO };
	if (cause->kind != TIME_RUNNABLE)
		return interval->wait.waker;
	*time = (u64)((double)piece->time * interval->wait.held);
	return interval->wait.holder;
}

static const void *key_of(struct sched_actor actor)
{
	return actor.name && actor.tid ? GUINT_TO_POINTER(actor.tid) : (const void *)actor.name;
}

/* Returns the periods of the pieces that the other party has. */
static GArray *find_other(struct cause *cause, const GArray *pieces)
{
	g_autoptr(GHashTable) others = tally_new(), stacks = tally_new();
	const struct piece *first = (const struct piece *)pieces->data;
	GArray *periods = g_array_new(false, false, sizeof(struct period));
	const void *top;
	u64 time;

	for (guint i = 0; i < pieces->len; i++) {
		struct sched_actor other = other_of(cause, &first[i], &time);

		tally_add(others, key_of(other), time);
		if (cause->kind == TIME_INTERRUPTS)
			continue;
		tally_add(stacks, first[i].interval->wait.stack, first[i].time);
		cause->is_open |= first[i].interval->wait.is_open &&
				  !first[i].interval->wait.waker.name;
	}
	cause->stack = tally_top(stacks, &time);
	top = tally_top(others, &cause->other_time);
	for (guint i = 0; top && i < pieces->len; i++) {
		struct sched_actor other = other_of(cause, &first[i], &time);

		if (key_of(other) == top) {
			cause->other = other;
			g_array_append_val(periods, first[i].period);
		}
	}
	return periods;
}

static bool is_in(const struct chain *chain, u32 tid)
{
	while (chain && chain->tid != tid)
		chain = chain->before;
	return chain;
}

static void follow(struct drawing_up *work, struct cause *cause, const GArray *pieces,
		   const struct chain *chain)
{
	g_autoptr(GArray) periods = find_other(cause, pieces);
	struct chain longer = { chain, cause->other.tid, chain->length + 1,
				cause->kind == TIME_RUNNABLE };

	if (!longer.tid || cause->kind == TIME_SHORT || chain->held_a_cpu ||
	    longer.length > CHAIN_MAX || is_in(chain, longer.tid) ||
	    cause->time < work->account->time / 100 * FOLLOWED_PERCENT)
		return;
	cause->other_is_untraced = !life_of(work->lives, longer.tid) &&
				   !task_was_seen(&work->lives->sched, longer.tid);
	if (!cause->other_is_untraced)
		cause->other_account = draw_up(work->lives, cause->other, periods, &longer);
}

/* @periods are in order, and do not overlap. */
static struct account *draw_up(const struct lives *lives, struct sched_actor task,
			       const GArray *periods, const struct chain *chain)
{
	g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	const struct life *life = life_of(lives, task.tid);
	struct drawing_up work = { lives, life, account_new(life ? life->task : task, 0), pieces };
	guint next = 0;

	for (guint i = 0; i < periods->len; i++) {
		work.account->time += period_length(g_array_index(periods, struct period, i));
		split(&work, g_array_index(periods, struct period, i), &next);
	}
	for (guint i = 0; life && i < pieces->len; i++) {
		struct cause *cause = account_cause(work.account, i);

		if (cause->kind == TIME_RUNNING)
			find_hot_function(cause, life->samples, pieces->pdata[i]);
		else
			follow(&work, cause, pieces->pdata[i], chain);
	}
	account_sort(work.account);
	return work.account;
}

struct account *account_of(const struct lives *lives, struct sched_actor task)
{
	g_autoptr(GArray) periods = g_array_new(false, false, sizeof(struct period));

	g_array_append_val(periods, lives->period);
	return draw_up(lives, task, periods, &(struct chain){ NULL, task.tid, 1 });
}

struct account *account_new(struct sched_actor task, u64 time)
{
	struct account *account = g_new(struct account, 1);

	*account = (struct account){ task, time, g_array_new(false, false, sizeof(struct cause)) };
	return account;
}

static int by_time(const void *first, const void *second)
{
	const struct cause *a = first, *b = second;

	return descending(a->time, b->time);
}

void account_sort(struct account *account)
{
	g_array_sort(account->causes, by_time);
}

void account_free(struct account *account)
{
	if (!account)
		return;
	for (guint i = 0; i < account->causes->len; i++)
		account_free(account_cause(account, i)->other_account);
	g_array_unref(account->causes);
	g_free(account);
}
