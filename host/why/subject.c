// SPDX-License-Identifier: MIT
#include "host/why/subject.h"

#include "core/lib/message.h"
#include "host/spans/app_spans.h"

static int choose_span(struct why_subject *subject, struct session *session, const char *pattern)
{
	g_autoptr(app_spans_t) spans = NULL;
	int error = app_spans_read(&spans, session);
	const struct app_span *span = error ? NULL : app_spans_longest(spans, pattern);

	if (span)
		*subject = (struct why_subject){ SUBJECT_SPAN,
						 { span->task.comm, span->task.tid, WAIT_NO_PRIO },
						 { span->start, span->end },
						 span->name,
						 span->is_open };
	return error;
}

/* Of an unseen wait nothing can be said, so any other comes first. Running comes last. */
static u64 rank_of(const struct sched_interval *interval, struct period admitted)
{
	u64 length = interval->end - min(max(interval->wait.began, admitted.first), interval->end);

	if (interval->state == TASK_RUNNING)
		return 1;
	return interval->wait.is_unseen ? 2 + length : BIT(63) + length;
}

struct search {
	struct why_subject *subject;
	struct period admitted;
	u64 rank;
	GHashTable *lifetimes; /* by tid */
};

static void widen_lifetime(struct search *search, const struct sched_interval *interval)
{
	void *tid = GUINT_TO_POINTER(interval->task->tid);
	struct period *lifetime = g_hash_table_lookup(search->lifetimes, tid);

	if (!lifetime) {
		lifetime = g_new0(struct period, 1);
		g_hash_table_insert(search->lifetimes, tid, lifetime);
	}
	period_widen(lifetime, interval->start);
	period_widen(lifetime, interval->end);
}

static void take_interval(void *context, const struct sched_interval *interval)
{
	struct search *search = context;
	const struct sched_task *task = interval->task;
	u64 rank = rank_of(interval, search->admitted);
	u64 start = interval->state == TASK_RUNNING ? interval->start : interval->wait.began;

	widen_lifetime(search, interval);
	if (rank < search->rank)
		return;
	search->rank = rank;
	*search->subject = (struct why_subject){
		interval->state == TASK_RUNNING ? SUBJECT_PERIOD : SUBJECT_WAIT,
		{ task->comm, task->tid, task->prio },
		{ start, interval->end },
		.is_open = interval->state != TASK_RUNNING && interval->wait.is_open,
	};
}

/* Nothing of it may be known in the period, which is an answer too. */
static void choose_any(struct why_subject *subject, const struct scheduler *sched,
		       const struct session *session, u64 time)
{
	for (guint i = 0; i < sched->tasks->len && !subject->task.name; i++) {
		const struct sched_task *task = sched->tasks->pdata[i];

		if (filter_admits(session, time, &(struct task){ task->pid, task->tid, task->comm },
				  UNKNOWN_ID))
			subject->task = (struct sched_actor){ task->comm, task->tid, task->prio };
	}
}

/* Where a recording has no holes, a task of which it says nothing was not alive. */
static void choose_period(const struct search *search, const struct session *session)
{
	struct why_subject *subject = search->subject;
	const struct period *lifetime = g_hash_table_lookup(search->lifetimes,
							    GUINT_TO_POINTER(subject->task.tid));

	subject->kind = SUBJECT_PERIOD;
	subject->is_open = false;
	subject->period = period_overlap(search->admitted, session->extent);
	if (lifetime && (!filter_has_time() || (!session->totals.gaps && !session->firings->len)))
		subject->period = *lifetime;
}

static int choose_task(struct why_subject *subject, struct session *session)
{
	g_autoptr(GHashTable) lifetimes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct search search = { subject, .lifetimes = lifetimes };
	const struct sched_observer observer = { .interval = take_interval, .context = &search };
	struct scheduler sched = { .prefers_waits = true };
	int error;

	filter_time_range(session, &search.admitted.first, &search.admitted.last);
	error = scheduler_replay(&sched, session, &observer);
	if (filter_has_time() && period_length(period_overlap(search.admitted, session->extent)))
		choose_any(subject, &sched, session, search.admitted.first);
	if (filter_has_time() || subject->kind == SUBJECT_PERIOD)
		choose_period(&search, session);
	subject->nr_tasks = g_hash_table_size(lifetimes);
	scheduler_clear(&sched);
	return error;
}

int subject_choose(struct why_subject *subject, struct session *session, const char *span)
{
	int error = 0;

	*subject = (struct why_subject){ 0 };
	if (span || !filter_has_time())
		error = choose_span(subject, session, span ?: "*");
	if (error || span || subject->task.name)
		return error;
	if (!filter_has_tasks())
		return misuse("whose time should be explained?\nname a task with --comm or --tid");
	return choose_task(subject, session);
}
