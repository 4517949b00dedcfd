// SPDX-License-Identifier: MIT
#include "host/session/chronicle.h"

#include "host/session/first_pass.h"

static bool shares_clock(const struct session *a, const struct session *b)
{
	return !g_strcmp0(session_info(a, "boot_id"), session_info(b, "boot_id")) &&
	       !g_strcmp0(session_info(a, "clock"), session_info(b, "clock"));
}

static int search_boot(struct dating *dating, const struct session *session)
{
	*dating = (struct dating){ session->recording + 1 };
	for (; dating->boot_end < session->input->nr_recordings; dating->boot_end++) {
		g_autoptr(session_t) later = NULL;
		int error = session_from_input(&later, session->input, dating->boot_end, NULL);

		if (error || !shares_clock(session, later))
			return error;
		if (session_is_dated(later)) {
			dating->time = later->extent.first;
			dating->date = session_wall_time(later, dating->time);
			break;
		}
	}
	return 0;
}

int session_open_dated(struct session **session, struct input *input, unsigned int index,
		       struct dating *dating, const struct watcher *watcher)
{
	int error = session_from_input(session, input, index, watcher);
	const char *boot_id = error ? NULL : session_info(*session, "boot_id");

	/* Times of the wall clock are not comparable across its setting. */
	if (!boot_id || !*boot_id || session_is_dated(*session) ||
	    !g_strcmp0(session_info(*session, "clock"), "0"))
		return error;
	if (index >= dating->boot_end)
		error = search_boot(dating, *session);
	if (dating->date)
		clocks_redate(*session, dating->time, dating->date);
	return error;
}

static struct period dates_of(const struct session *session, struct period times)
{
	return (struct period){ session_wall_time(session, times.first),
				session_wall_time(session, times.last) };
}

void chronicle_init(struct chronicle *chronicle, struct input *input)
{
	chronicle->input = input;
	chronicle->chapters = g_new0(struct chapter, input->nr_recordings);
	incidents_init(&chronicle->incidents);
	boot_ends_init(&chronicle->ends);
}

void chronicle_add(struct chronicle *chronicle, const struct session *session)
{
	struct chapter *chapter = &chronicle->chapters[session->recording];

	*chapter = (struct chapter){
		.boot_id = session_info(session, "boot_id"),
		.tags = session_tags(session),
		.dates = dates_of(session, session->extent),
		.times = session->extent,
		.is_dated = session_is_dated(session),
		.is_complete = session->totals.complete,
	};
	for (enum tier tier = 0; tier < NR_TIERS; tier++) {
		chapter->tiers[tier].is_present = session->reach.tiers[tier].first;
		chapter->tiers[tier].dates = dates_of(session, session->reach.tiers[tier]);
		chapter->tiers[tier].duration = session->reach.durations[tier];
	}
	incidents_add(&chronicle->incidents, session);
	boot_ends_add(&chronicle->ends, session,
		      chronicle_starts_boot(chronicle, session->recording));
}

int chronicle_read(struct chronicle *chronicle, struct input *input, const struct session *known)
{
	struct dating dating = {};
	int error = 0;

	chronicle_init(chronicle, input);
	for (unsigned int i = 0; i < input->nr_recordings && !error; i++) {
		g_autoptr(session_t) session = NULL;

		if (known && known->recording == i) {
			chronicle_add(chronicle, known);
			continue;
		}
		error = session_open_dated(&session, input, i, &dating, NULL);
		if (!error)
			chronicle_add(chronicle, session);
	}
	return error;
}

void chronicle_clear(struct chronicle *chronicle)
{
	g_free(chronicle->chapters);
	incidents_clear(&chronicle->incidents);
	boot_ends_clear(&chronicle->ends);
}

const char *const tier_names[NR_TIERS] = {
	[TIER_DETAIL] = "detail", [TIER_INCIDENTS] = "incidents", [TIER_LOGBOOK] = "logbook"
};

static u64 bytes_in(const struct input_recording *recording, enum tier tier)
{
	u64 bytes = 0;

	if (tier == TIER_LOGBOOK)
		return recording->logbook ? recording->logbook->bytes : 0;
	for (size_t i = 0; i < recording->nr_blocks; i++)
		if (tier_of_block(recording->blocks[i].flags) == tier)
			bytes += sizeof(struct block_header) + recording->blocks[i].size;
	return bytes;
}

struct tier_sum chronicle_sum_tier(const struct chronicle *chronicle, enum tier tier)
{
	struct tier_sum sum = {};

	for (size_t i = 0; i < chronicle->input->nr_recordings; i++) {
		const struct input_recording *recording = &chronicle->input->recordings[i];
		const struct chapter *chapter = &chronicle->chapters[i];

		if (!chapter->tiers[tier].is_present)
			continue;
		if (!sum.oldest) {
			sum.oldest = recording->number;
			sum.dates.first = chapter->tiers[tier].dates.first;
		}
		sum.dates.last = chapter->tiers[tier].dates.last;
		sum.duration += chapter->tiers[tier].duration;
		sum.bytes += bytes_in(recording, tier);
	}
	return sum;
}

bool chronicle_starts_boot(const struct chronicle *chronicle, size_t index)
{
	const char *id = chronicle->chapters[index].boot_id;

	return !index || !id || !*id || id != chronicle->chapters[index - 1].boot_id;
}

const char *chronicle_end_of(const struct chronicle *chronicle, size_t index)
{
	const struct boot *boot = boot_of_recording(&chronicle->ends, index);

	if (index == boot->last && boot_bad_end(boot))
		return boot_bad_end(boot);
	if (chronicle->chapters[index].is_complete)
		return "stopped";
	return index + 1 < chronicle->input->nr_recordings ? "cut" : "running";
}
