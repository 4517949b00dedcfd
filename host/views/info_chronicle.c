// SPDX-License-Identifier: MIT
#include "host/views/info_chronicle.h"

#include <stdio.h>

#include "host/session/units.h"

#define DATE "%-20s"

static void print_tiers(const struct chronicle *chronicle)
{
	if (!chronicle_sum_tier(chronicle, TIER_LOGBOOK).oldest &&
	    !chronicle_sum_tier(chronicle, TIER_INCIDENTS).oldest)
		return;
	printf("\n%10s  " DATE "  " DATE "  %13s  %9s\n", "Tier", "Reaches back to", "Up to",
	       "Covers", "Size");
	for (enum tier tier = 0; tier < NR_TIERS; tier++) {
		struct tier_sum sum = chronicle_sum_tier(chronicle, tier);

		if (sum.oldest)
			printf("%10s  " DATE "  " DATE "  %13s  %9s\n", tier_names[tier],
			       as_short_date(sum.dates.first).text,
			       as_short_date(sum.dates.last).text, as_duration(sum.duration).text,
			       as_size(sum.bytes).text);
		else
			printf("%10s  none\n", tier_names[tier]);
	}
}

static void print_recordings(const struct chronicle *chronicle, unsigned int shown)
{
	const struct input *input = chronicle->input;
	unsigned int boot = 0;

	if (input->nr_recordings == 1 && !input->recordings[0].logbook)
		return;
	printf("\n%10s  %4s  " DATE "  " DATE "  %-8s  Size (choose one with --recording)\n",
	       "Recording", "Boot", "From", "To", "End");
	for (size_t i = 0; i < input->nr_recordings; i++) {
		const struct chapter *chapter = &chronicle->chapters[i];

		boot += chronicle_starts_boot(chronicle, i);
		if (selection_has_period() && !is_asked_for(chapter->dates))
			continue;
		printf("%10u  %4u  " DATE "  " DATE "  %-8s  %s%s%s\n", input->recordings[i].number,
		       boot, as_short_date(chapter->dates.first).text,
		       as_short_date(chapter->dates.last).text, chronicle_end_of(chronicle, i),
		       as_size(recording_bytes(&input->recordings[i])).text,
		       chapter->is_dated || !chapter->dates.last ? "" : ", its clock was never set",
		       i == shown && !selection_is_plural() ? ", shown above" : "");
	}
}

static bool has_tag(const struct tag_set *set, const struct info_line *wanted)
{
	for_each_tag_in(tag, set)
		if (tag->key == wanted->key && tag->value == wanted->value)
			return true;
	return false;
}

static void print_tag_changes(const struct chronicle *chronicle)
{
	const struct chapter *chapters = chronicle->chapters;
	size_t count = chronicle->input->nr_recordings, same = 1;

	while (same < count && chapters[same].tags == chapters[0].tags)
		same++;
	if (same == count)
		return;
	printf("\n%10s  Tags that are new in it\n", "Recording");
	for (size_t i = 0; i < count; i++)
		for_each_tag_in(tag, chapters[i].tags)
			if (!i || !has_tag(chapters[i - 1].tags, tag))
				printf("%10u  %s=%s\n", chronicle->input->recordings[i].number,
				       tag->key, tag->value);
}

static void print_bad_ends(const struct chronicle *chronicle)
{
	const GArray *boots = chronicle->ends.boots;
	const char *separator = "\n";

	for (u32 i = 0; i < boots->len; i++) {
		const struct boot *boot = &g_array_index(boots, struct boot, i);

		if (!boot_reason(boot) || (selection_has_period() &&
					   !is_asked_for(chronicle->chapters[boot->last].dates)))
			continue;
		printf("%sBoot %u ended by %s: %s\n", separator, i + 1, boot_bad_end(boot),
		       boot_reason(boot));
		separator = "";
	}
}

static void print_incidents(const struct chronicle *chronicle)
{
	bool has_heading = false;

	for (u32 number = 1; number <= chronicle->incidents.listed->len; number++) {
		const struct incident *incident = incident_numbered(&chronicle->incidents, number);

		if (!incident_is_asked_for(incident))
			continue;
		if (!has_heading)
			printf("\n%10s  " DATE "  %9s  What (choose one with --incident)\n",
			       "Incident", "Date", "Recording");
		has_heading = true;
		printf("%10u  " DATE "  %9u  %s", number, as_short_date(incident->date).text,
		       chronicle->input->recordings[incident->recording].number, incident->reason);
		if (incident->triggers > 1)
			printf("; %llu triggers", incident->triggers);
		if (incident->repeats)
			printf("; %s up to %s", as_count(incident->repeats, "repeat").text,
			       as_short_date(incident->last_date).text);
		if (incident->first_of_kind != number)
			printf("; a repeat of %u", incident->first_of_kind);
		puts(incident->has_detail ? "" : "; no detail is left");
	}
}

void chronicle_print(const struct chronicle *chronicle, unsigned int shown)
{
	print_tiers(chronicle);
	print_recordings(chronicle, shown);
	print_bad_ends(chronicle);
	print_tag_changes(chronicle);
	print_incidents(chronicle);
}
