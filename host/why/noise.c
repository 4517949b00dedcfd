// SPDX-License-Identifier: MIT
#include "host/why/noise.h"

#include "core/event/names.h"
#include "core/lib/buf.h"
#include "host/tracepoints/tracepoint_samples.h"
#include "host/why/tally.h"

#define TIMERLAT "ftrace:timerlat"
#define OSNOISE	 "osnoise:sample_threshold"
/* For each CPU, between two measurements. Beyond this the older half goes, and is unknown. */
#define NOISES_MAX 65536

/* Its duration is without what interrupted it in turn. */
struct noise {
	enum time_kind kind;
	struct sched_actor by;
	u64 end, duration;
};

struct noisy_cpu {
	GArray *noises;
	u64 timer_time; /* of timerlat's last interrupt */
};

struct search {
	struct answer *answer;
	GHashTable *cpus;
};

static void free_cpu(void *cpu)
{
	g_array_unref(((struct noisy_cpu *)cpu)->noises);
	g_free(cpu);
}

static struct noisy_cpu *cpu_of(struct search *search, u32 number)
{
	struct noisy_cpu *cpu = g_hash_table_lookup(search->cpus, GUINT_TO_POINTER(number));

	if (!cpu) {
		cpu = g_new0(struct noisy_cpu, 1);
		cpu->noises = g_array_new(false, false, sizeof(struct noise));
		g_hash_table_insert(search->cpus, GUINT_TO_POINTER(number), cpu);
	}
	return cpu;
}

static void add_noise(struct noisy_cpu *cpu, const struct occurrence *occurrence)
{
	struct noise noise = { TIME_INTERRUPTS,
			       { .prio = WAIT_NO_PRIO },
			       occurrence->time,
			       occurrence_number(occurrence, "duration") };
	struct bytes text = occurrence_text(occurrence, "desc");
	BUF(name, 2 * COMM_SIZE);

	if (occurrence_field(occurrence, "comm")) {
		noise.kind = TIME_RUNNABLE;
		noise.by.tid = occurrence_number(occurrence, "pid");
		text = occurrence_text(occurrence, "comm");
	}
	if (text.size)
		buf_add(&name, text.at, text.size);
	else if (occurrence_field(occurrence, "vector"))
		words_get(SOFTIRQ_NAMES, occurrence_number(occurrence, "vector"), &name);
	else
		buf_puts(&name, "NMI");
	noise.by.name = printable(name.text, name.length);
	if (cpu->noises->len == NOISES_MAX)
		g_array_remove_range(cpu->noises, 0, NOISES_MAX / 2);
	g_array_append_val(cpu->noises, noise);
}

/* Returns the time that it has taken, of the noise after @from and of at most @left. */
static u64 add_cause(struct account *account, enum time_kind kind, const GArray *noises, u64 from,
		     u64 left)
{
	const struct noise *first = (const struct noise *)noises->data, *end = first + noises->len;
	g_autoptr(GHashTable) names = tally_new();
	struct cause cause = { kind };
	const char *name;

	for (const struct noise *noise = first; noise < end; noise++) {
		u64 time = min(noise->duration, noise->end - min(from, noise->end));

		time = noise->kind == kind ? min(time, left - cause.time) : 0;
		cause.time += time;
		tally_add(names, noise->by.name, time);
	}
	name = tally_top(names, &cause.other_time);
	for (const struct noise *noise = first; noise < end; noise++)
		if (noise->kind == kind && noise->by.name == name)
			cause.other = noise->by;
	if (cause.time)
		g_array_append_val(account->causes, cause);
	return cause.time;
}

static bool has_loss(const struct session *session, struct period period)
{
	for (guint i = 0; i < session->annotations->len; i++) {
		const struct annotation *loss = &g_array_index(session->annotations,
							       struct annotation, i);

		if (annotation_is_gap(loss) && period_holds(period, loss->time))
			return true;
	}
	return false;
}

static struct account *split_latency(const struct session *session,
				     const struct why_subject *subject, const struct noisy_cpu *cpu)
{
	struct period period = subject->period;
	struct account *account = account_new(subject->task, period_length(period));
	u64 from = period_holds(period, cpu->timer_time) ? cpu->timer_time : period.first;
	struct cause timer = { TIME_TIMER, from - period.first };
	struct cause rest = { has_loss(session, period) ? TIME_LOST : TIME_UNKNOWN,
			      period.last - from };

	rest.time -= add_cause(account, TIME_INTERRUPTS, cpu->noises, from, rest.time);
	rest.time -= add_cause(account, TIME_RUNNABLE, cpu->noises, from, rest.time);
	if (timer.time)
		g_array_append_val(account->causes, timer);
	if (rest.time)
		g_array_append_val(account->causes, rest);
	account_sort(account);
	return account;
}

static void take_latency(struct answer *answer, struct noisy_cpu *cpu,
			 const struct occurrence *occurrence, enum subject_kind kind, u64 latency)
{
	const struct task *task = occurrence->task;

	latency = min(latency, occurrence->time);
	if (occurrence->wanted && latency > period_length(answer->subject.period)) {
		answer->subject = (struct why_subject){
			kind,
			{ task->comm, task->tid, WAIT_NO_PRIO },
			{ occurrence->time - latency, occurrence->time },
		};
		account_free(answer->account);
		answer->account = split_latency(occurrence->session, &answer->subject, cpu);
	}
	g_array_set_size(cpu->noises, 0);
}

static int take_occurrence(void *context, const struct occurrence *occurrence)
{
	struct search *search = context;
	struct noisy_cpu *cpu = cpu_of(search, occurrence->cpu);
	const char *event = occurrence->event->name;

	if (!strcmp(event, OSNOISE))
		take_latency(search->answer, cpu, occurrence, SUBJECT_OSNOISE,
			     occurrence_number(occurrence, "duration"));
	else if (!strcmp(event, TIMERLAT) && occurrence_number(occurrence, "context"))
		take_latency(search->answer, cpu, occurrence, SUBJECT_TIMERLAT,
			     occurrence_number(occurrence, "timer_latency"));
	else if (!strcmp(event, TIMERLAT))
		cpu->timer_time = occurrence->time;
	else if (g_str_has_prefix(event, "osnoise:") && g_str_has_suffix(event, "_noise"))
		add_noise(cpu, occurrence);
	return 0;
}

int noise_explain(struct answer *answer, struct session *session)
{
	g_autoptr(GHashTable) cpus = g_hash_table_new_full(NULL, NULL, NULL, free_cpu);
	struct search search = { answer, cpus };

	if (!session_has_samples(session, TIMERLAT) && !session_has_samples(session, OSNOISE))
		return 0;
	return session_replay(session, &(struct replay){ NULL, take_occurrence, &search,
							 .unwanted_occurrences = true });
}
