// SPDX-License-Identifier: MIT
#include "host/why/lives.h"

#include "host/symbols/intern.h"
#include "host/why/tally.h"

/* A task's time on a CPU, from a recording of every switch. */
struct run {
	const struct life *life;
	struct period period;
};

static void free_life(void *pointer)
{
	struct life *life = pointer;

	g_array_unref(life->intervals);
	g_array_unref(life->samples);
	g_free(life);
}

const struct life *life_of(const struct lives *lives, u32 tid)
{
	const struct life *life = g_hash_table_lookup(lives->by_tid, GUINT_TO_POINTER(tid));

	return life && life->intervals->len ? life : NULL;
}

static struct life *life_for(struct lives *lives, u32 tid)
{
	struct life *life = g_hash_table_lookup(lives->by_tid, GUINT_TO_POINTER(tid));

	if (!life) {
		life = g_new0(struct life, 1);
		life->intervals = g_array_new(false, false, sizeof(struct sched_interval));
		life->samples = g_array_new(false, false, sizeof(struct life_sample));
		g_hash_table_insert(lives->by_tid, GUINT_TO_POINTER(tid), life);
	}
	return life;
}

static void append(struct lives *lives, GArray *array, const void *element)
{
	keep_account(g_array_get_element_size(array));
	lives->accounted += g_array_get_element_size(array);
	g_array_append_vals(array, element, 1);
}

/* A wait that was written while it went on comes in pieces, of which the last knows most. */
static bool continues(struct lives *lives, const struct sched_interval *next)
{
	const struct life *life = life_of(lives, next->task->tid);
	struct sched_interval *last;

	if (!life || next->state == TASK_RUNNING)
		return false;
	last = &g_array_index(life->intervals, struct sched_interval, life->intervals->len - 1);
	if (last->state != next->state || last->end != next->start || !last->wait.is_open)
		return false;
	last->end = next->end;
	last->wait = next->wait;
	return true;
}

static GArray *runs_on(struct lives *lives, u32 cpu)
{
	GArray *runs = g_hash_table_lookup(lives->runs, GUINT_TO_POINTER(cpu));

	if (!runs) {
		runs = g_array_new(false, false, sizeof(struct run));
		g_hash_table_insert(lives->runs, GUINT_TO_POINTER(cpu), runs);
	}
	return runs;
}

static void find_holder(const GArray *runs, struct sched_interval *wait)
{
	struct period period = { wait->start, wait->end };
	g_autoptr(GHashTable) held = tally_new();
	const struct life *holder;
	u64 time;

	for (guint i = runs->len; i--;) {
		const struct run *run = &g_array_index(runs, struct run, i);

		if (run->period.last <= wait->start)
			break;
		tally_add(held, run->life, period_length(period_overlap(run->period, period)));
	}
	holder = tally_top(held, &time);
	if (holder) {
		wait->wait.holder = holder->task;
		wait->wait.held = (double)time / (double)period_length(period);
	}
}

static void take_interval(void *context, const struct sched_interval *interval)
{
	struct lives *lives = context;
	const struct sched_task *task = interval->task;
	struct period period = { interval->start, interval->end };
	struct sched_interval kept = *interval;
	struct life *life;

	if (continues(lives, interval) || !period_length(period_overlap(period, lives->period)))
		return;
	life = life_for(lives, task->tid);
	life->task = (struct sched_actor){ task->comm, task->tid, task->prio };
	if (kept.cpu != UNKNOWN_ID && kept.state == TASK_RUNNING)
		append(lives, runs_on(lives, kept.cpu), &(struct run){ life, period });
	else if (kept.cpu != UNKNOWN_ID &&
		 (kept.state == TASK_WOKEN || kept.state == TASK_PREEMPTED))
		find_holder(runs_on(lives, kept.cpu), &kept);
	kept.task = NULL;
	append(lives, life->intervals, &kept);
}

static int take_occurrence(void *context, const struct occurrence *occurrence)
{
	struct lives *lives = context;

	if (occurrence->event->flags & NOTE_EVENT_PROFILE &&
	    period_holds(lives->period, occurrence->time))
		append(lives, life_for(lives, occurrence->task->tid)->samples,
		       &(struct life_sample){ occurrence->time, occurrence_stack(occurrence) });
	return 0;
}

static void list_losses(struct lives *lives, const struct session *session)
{
	g_array_append_vals(lives->losses, lives->sched.gaps->data, lives->sched.gaps->len);
	for (guint i = 0; i < session->annotations->len; i++) {
		const struct annotation *loss = &g_array_index(session->annotations,
							       struct annotation, i);
		struct period period = { loss->time, max(loss->time, loss->until) };

		if (annotation_is_gap(loss))
			g_array_append_val(lives->losses, period);
	}
}

int lives_read(struct lives *lives, struct session *session, struct period period)
{
	const struct sched_observer observer = { NULL, take_occurrence, take_interval, lives };
	int error;

	*lives = (struct lives){
		.period = period,
		.by_tid = g_hash_table_new_full(NULL, NULL, NULL, free_life),
		.losses = g_array_new(false, false, sizeof(struct period)),
		.sched = { .sums_stacks = true, .prefers_waits = true, .unfiltered = true },
		.runs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
	};
	error = scheduler_replay(&lives->sched, session, &observer);
	list_losses(lives, session);
	return error;
}

void lives_clear(struct lives *lives)
{
	keep_account(-lives->accounted);
	scheduler_clear(&lives->sched);
	g_hash_table_unref(lives->by_tid);
	g_hash_table_unref(lives->runs);
	g_array_unref(lives->losses);
}
