// SPDX-License-Identifier: MIT
#include "host/views/info_chronicle.h"

static void set_dates(json_t *object, struct period dates)
{
	set_number(object, "first_date_ns", dates.first);
	set_number(object, "last_date_ns", dates.last);
}

static json_t *tiers_as_json(const struct chronicle *chronicle)
{
	json_t *tiers = json_object();

	for (enum tier tier = 0; tier < NR_TIERS; tier++) {
		struct tier_sum sum = chronicle_sum_tier(chronicle, tier);
		json_t *item = sum.oldest ? json_object() : json_null();

		json_object_set_new(tiers, tier_names[tier], item);
		if (!sum.oldest)
			continue;
		set_dates(item, sum.dates);
		set_number(item, "first_recording", sum.oldest);
		set_number(item, "duration_ns", sum.duration);
		set_number(item, "bytes", sum.bytes);
	}
	return tiers;
}

static json_t *recordings_as_json(const struct chronicle *chronicle)
{
	json_t *recordings = json_array();

	for (size_t i = 0; i < chronicle->input->nr_recordings; i++) {
		const struct input_recording *recording = &chronicle->input->recordings[i];
		json_t *item = json_pack("{sbss}", "wrapped", recording_lacks_start(recording),
					 "end", chronicle_end_of(chronicle, i));

		set_number(item, "number", recording->number);
		set_number(item, "bytes", recording_bytes(recording));
		set_number(item, "damaged_bytes",
			   recording->damaged_bytes +
				   (recording->logbook ? recording->logbook->damaged_bytes : 0));
		set_dates(item, chronicle->chapters[i].dates);
		json_object_set_new(item, "tags", tags_as_json(chronicle->chapters[i].tags));
		json_array_append_new(recordings, item);
	}
	return recordings;
}

json_t *boots_as_json(const struct chronicle *chronicle)
{
	const struct chapter *chapters = chronicle->chapters;
	json_t *boots = json_array();

	for (size_t first = 0, end; first < chronicle->input->nr_recordings; first = end) {
		json_t *numbers = json_array(), *boot;
		struct period dates;

		end = first;
		do
			json_array_append_new(
				numbers, json_integer(chronicle->input->recordings[end].number));
		while (++end < chronicle->input->nr_recordings &&
		       !chronicle_starts_boot(chronicle, end));
		boot = json_pack("{ss? ss sb so}", "boot_id", chapters[first].boot_id, "end",
				 chronicle_end_of(chronicle, end - 1), "dated",
				 chapters[end - 1].is_dated, "recordings", numbers);
		json_object_set_new(
			boot, "reason",
			json_pack("s?", boot_reason(boot_of_recording(&chronicle->ends, first))));
		dates = (struct period){ chapters[first].dates.first,
					 chapters[end - 1].dates.last };
		set_dates(boot, dates);
		json_object_set_new(boot, "tags", tags_as_json(chapters[end - 1].tags));
		if (!selection_has_period() || is_asked_for(dates))
			json_array_append(boots, boot);
		json_decref(boot);
	}
	return boots;
}

static json_t *incidents_as_json(const struct chronicle *chronicle)
{
	json_t *incidents = json_array();

	for (u32 number = 1; number <= chronicle->incidents.listed->len; number++) {
		const struct incident *incident = incident_numbered(&chronicle->incidents, number);
		json_t *item;

		if (!incident_is_asked_for(incident))
			continue;
		item = json_pack("{sI ss ss sb}", "number", (json_int_t)number, "kind",
				 incident->kind, "reason", incident->reason, "detail",
				 incident->has_detail);
		set_number(item, "recording",
			   chronicle->input->recordings[incident->recording].number);
		set_number(item, "date_ns", incident->date);
		set_number(item, "time_ns", incident->time);
		set_number(item, "first_time_ns", incident->period.first);
		set_number(item, "last_time_ns", incident->period.last);
		set_number(item, "triggers", incident->triggers);
		set_number(item, "first_of_kind", incident->first_of_kind);
		set_number(item, "repeats", incident->repeats);
		set_number(item, "last_date_ns", incident->last_date);
		json_array_append_new(incidents, item);
	}
	return incidents;
}

void chronicle_add_json(const struct chronicle *chronicle, json_t *root)
{
	json_object_set_new(root, "recordings", recordings_as_json(chronicle));
	json_object_set_new(root, "tiers", tiers_as_json(chronicle));
	json_object_set_new(root, "boots", boots_as_json(chronicle));
	json_object_set_new(root, "incidents", incidents_as_json(chronicle));
}
