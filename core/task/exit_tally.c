// SPDX-License-Identifier: MIT
#include "core/task/exit_tally.h"

#include <signal.h>
#include <sys/wait.h>

/* An end's time is when it was read, so a start that is reckoned from it may be this far off. */
#define TIME_SLACK NSEC_PER_SEC
/* A count gives way to another program only after this long without an end. */
#define IDLE_TIME (600 * NSEC_PER_SEC)

enum rank {
	NOTABLE,
	MINOR,
	NR_RANKS
};

/* After its first notes, a count waits for a share of its age. A power cut costs that share. */
static const struct pace {
	u32 prompt_notes, age_divisor;
	u64 least, most;
} paces[NR_RANKS] = {
	[NOTABLE] = { 8, 4, NSEC_PER_SEC, 3600 * NSEC_PER_SEC },
	[MINOR] = { 1, 1, 5 * NSEC_PER_SEC, 6 * (3600 * NSEC_PER_SEC) },
};

static enum rank rank_of(const struct process_exit *exit)
{
	if (WIFSIGNALED(exit->status))
		return WTERMSIG(exit->status) == SIGPIPE ? MINOR : NOTABLE;
	if (!exit->status)
		return MINOR;
	return exit->ppid == 1 || exit->lifetime >= NSEC_PER_SEC ? NOTABLE : MINOR;
}

static bool is_namesake(const struct exit_count *count, const struct process_exit *exit)
{
	return count->last.time && !memcmp(count->last.comm, exit->comm, COMM_SIZE);
}

static u32 count_in_a_row(const struct exit_tally *tally, const struct process_exit *exit)
{
	u64 start = exit->time - min(exit->lifetime, exit->time);
	u32 before = 0;

	for (enum rank rank = 0; rank < NR_RANKS; rank++) {
		for (u32 i = 0; i < EXIT_PROGRAMS; i++) {
			const struct exit_count *count = &tally->counts[rank][i];
			const struct process_exit *last = &count->last;

			if (is_namesake(count, exit) && last->ppid == exit->ppid &&
			    start + TIME_SLACK >= last->time &&
			    start <= last->time + EXIT_RESTART_GAP)
				before = max(before, count->in_a_row);
		}
	}
	/* A job that succeeds is not being restarted. */
	return exit->status ? before + (before < UINT32_MAX) : 0;
}

static void deliver(struct exit_tally *tally, enum rank rank, struct exit_count *count)
{
	const struct pace *pace = &paces[rank];
	u64 now = max(tally->loop->monotonic, count->last.time);
	u64 wait = (now - count->since) / pace->age_divisor;
	struct exits_note note = {
		.pid = count->last.pid,
		.ppid = count->last.ppid,
		.in_a_row = count->most_in_a_row,
		.flags = rank == MINOR ? EXITS_MINOR : 0,
		.first_ms = (now - count->first) / NSEC_PER_MSEC,
		.last_ms = (now - count->last.time) / NSEC_PER_MSEC,
		.lifetime_ms = count->lifetime / NSEC_PER_MSEC,
	};

	memcpy(note.comm, count->last.comm, COMM_SIZE);
	if (note.ppid)
		tally->read_comm(note.ppid, note.parent);
	loop_deliver_note(tally->loop, NOTE_EXITS, tally->loop->time, count->last.status,
			  count->count, (struct bytes){ (const u8 *)&note, sizeof(note) });
	count->count = count->lifetime = count->most_in_a_row = 0;
	wait = max(wait, pace->least);
	count->due_at = ++count->nr_notes < pace->prompt_notes ? 0 : now + min(wait, pace->most);
}

/* Returns NULL if there is no room. */
static struct exit_count *find_count(struct exit_tally *tally, enum rank rank,
				     const struct process_exit *exit)
{
	struct exit_count *counts = tally->counts[rank], *idlest = counts;

	for (struct exit_count *count = counts; count < counts + EXIT_PROGRAMS; count++) {
		if (is_namesake(count, exit) && count->last.status == exit->status)
			return count;
		if (count->last.time < idlest->last.time)
			idlest = count;
	}
	if (idlest->last.time && idlest->last.time + IDLE_TIME > exit->time)
		return NULL;
	if (idlest->count)
		deliver(tally, rank, idlest);
	*idlest = (struct exit_count){};
	return idlest;
}

void exit_tally_add(struct exit_tally *tally, const struct process_exit *exit)
{
	enum rank rank = rank_of(exit);
	u32 in_a_row = count_in_a_row(tally, exit);
	struct exit_count *count = find_count(tally, rank, exit);

	if (count) {
		count->last = *exit;
		count->in_a_row = in_a_row;
		count->most_in_a_row = max(count->most_in_a_row, in_a_row);
	} else {
		count = &tally->counts[rank][EXIT_PROGRAMS];
		count->last.time = exit->time;
	}
	count->since = count->since ?: exit->time;
	if (!count->count++)
		count->first = exit->time;
	count->lifetime += exit->lifetime;
	tally->due_at = min(tally->due_at, count->due_at);
}

static void deliver_until(struct exit_tally *tally, u64 time)
{
	tally->due_at = NEVER;
	for (enum rank rank = 0; rank < NR_RANKS; rank++) {
		for (u32 i = 0; i <= EXIT_PROGRAMS; i++) {
			struct exit_count *count = &tally->counts[rank][i];

			if (count->count && count->due_at <= time)
				deliver(tally, rank, count);
			else if (count->count)
				tally->due_at = min(tally->due_at, count->due_at);
		}
	}
}

void exit_tally_tick(struct exit_tally *tally)
{
	u64 now = tally->loop->woken_at;

	if (tally->due_at <= now)
		deliver_until(tally, now);
	if (tally->due_at != NEVER)
		loop_wake_within(tally->loop, tally->due_at - now);
}

void exit_tally_flush(struct exit_tally *tally)
{
	deliver_until(tally, NEVER);
}
