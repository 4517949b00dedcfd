// SPDX-License-Identifier: MIT
#include "host/session/annotation_text.h"

#include <stdio.h>
#include <string.h>

#include "host/crash/crash_text.h"
#include "host/session/first_pass.h"
#include "host/session/provenance.h"
#include "host/session/session_replay.h"
#include "host/session/units.h"

#define GAPS_IN_WARNING 3
#define LEAST_LOGBOOK	(10 * NSEC_PER_MSEC)

bool annotation_of(const struct session *session, const struct record *record,
		   struct annotation *annotation)
{
	struct crash crash;

	if (crash_read(&crash, session, record))
		*annotation = (struct annotation){ ANNOTATION_CRASH, .text = crash_headline(&crash),
						   .text_size = SIZE_MAX };
	else if (!annotation_read(record, annotation))
		return false;
	annotation->time = session->time;
	if (annotation->text) {
		annotation->text = printable(annotation->text, annotation->text_size);
		annotation->text_size = strlen(annotation->text);
	}
	return true;
}

const struct task *mark_writer(struct session *session, const struct record *record)
{
	size_t size;
	const struct note *note = record->type == NOTE_MARK ? note_of(record, &size) : NULL;

	return note && note->a ? session_task(session, note->a, note->b ?: note->a) : NULL;
}

static struct phrase how_many(const struct annotation *annotation, const char *noun)
{
	struct phrase some;

	snprintf(some.text, sizeof(some.text), "an unknown number of %ss", noun);
	return annotation->value ? as_count(annotation->value, noun) : some;
}

void annotation_describe(const struct annotation *annotation, GString *text)
{
	switch (annotation->kind) {
	case ANNOTATION_LOSS:
		g_string_append_printf(text, "the kernel dropped %s",
				       how_many(annotation, "record").text);
		break;
	case ANNOTATION_SINK_LOSS:
	case ANNOTATION_SIDE_BAND_LOSS:
		g_string_append_printf(
			text, "the sink was too slow for %s",
			how_many(annotation, annotation->kind == ANNOTATION_SINK_LOSS ?
						     "sample" :
						     "side-band record")
				.text);
		break;
	case ANNOTATION_DAMAGE:
		g_string_append_printf(text, "%s could not be read",
				       how_many(annotation, "byte").text);
		if (annotation->until)
			g_string_append_printf(text, ", up to %s",
					       as_seconds(annotation->until, false).text);
		break;
	case ANNOTATION_LOGBOOK_LOSS:
		g_string_append_printf(
			text, "the logbook had no room for %s of the log, marks and triggers",
			how_many(annotation, "line").text);
		break;
	case ANNOTATION_SPAN_LOSS:
		g_string_append_printf(text, "the recorder missed %s of spans and counters",
				       how_many(annotation, "line").text);
		break;
	case ANNOTATION_KEPT_SPAN_LOSS:
		g_string_append_printf(text, "the logbook left out %s, as they had too many names",
				       how_many(annotation, "span").text);
		break;
	case ANNOTATION_TIER:
		g_string_append(text, annotation->value ? "the detail begins" : "the detail ends");
		break;
	case ANNOTATION_UNNAMED:
		g_string_append_printf(text, "%s kept without a task's name or mappings",
				       how_many(annotation, "sample").text);
		break;
	case ANNOTATION_THINNING:
		if (annotation->value > 1)
			g_string_append_printf(text, "1 sample in %llu is kept", annotation->value);
		else
			g_string_append(text, "every sample is kept again");
		break;
	case ANNOTATION_CLOCK_SET:
		g_string_append_printf(text, "set to %s", as_date(annotation->value).text);
		break;
	case ANNOTATION_KMSG:
		g_string_append_printf(text, "<%llu> %s", annotation->value, annotation->text);
		break;
	default:
		g_string_append(text, annotation->text);
	}
}

static void warn_of_gaps(const struct session *session)
{
	const struct totals *totals = &session->totals;
	g_autoptr(GString) text = g_string_new(NULL);
	u64 count = 0, elsewhere = 0, lines = 0;

	for (unsigned int i = 0; i < session->annotations->len; i++) {
		const struct annotation *annotation = &g_array_index(session->annotations,
								     struct annotation, i);
		bool is_shown = annotation_is_in(annotation, session->period);

		if (is_shown && annotation->kind == ANNOTATION_LOGBOOK_LOSS)
			lines += annotation->value;
		if (!annotation_is_gap(annotation))
			continue;
		elsewhere += !is_shown;
		if (!is_shown || count++ >= GAPS_IN_WARNING)
			continue;
		g_string_truncate(text, 0);
		annotation_describe(annotation, text);
		provenance_say("%s: %s at %s: %s", session->name, annotation_name(annotation),
			       annotation->time ? as_seconds(annotation->time, false).text :
						  "the start",
			       text->str);
	}
	if (totals->gaps - elsewhere > min(count, GAPS_IN_WARNING))
		provenance_say(
			"%s: in all, %s lost and %s damaged, in %s\n'mote-host info' lists them",
			session->name, as_count(totals->lost, "record").text,
			as_count(totals->damaged_bytes, "byte").text,
			as_count(totals->gaps, "place").text);
	if (lines)
		provenance_say("%s: the logbook had no room for %s of the log, marks and triggers",
			       session->name, as_count(lines, "line").text);
}

void session_say_tiers(struct session *session)
{
	const struct reach *reach = &session->reach;
	struct period shown;
	u64 detail = 0, logbook;

	if (!reach->tiers[TIER_LOGBOOK].first || session->first_pass->has_said_tiers)
		return;
	session->first_pass->has_said_tiers = true;
	filter_time_range(session, &shown.first, &shown.last);
	logbook = period_length(period_overlap(shown, reach->tiers[TIER_LOGBOOK]));
	for (unsigned int i = 0; i < reach->detail->len; i++) {
		struct period part = period_overlap(shown,
						    g_array_index(reach->detail, struct period, i));

		detail += period_length(part);
		logbook -= min(logbook,
			       period_length(period_overlap(part, reach->tiers[TIER_LOGBOOK])));
	}
	fflush(stdout);
	/* The two streams do not begin and end in the same instant. */
	if (logbook < LEAST_LOGBOOK && detail)
		provenance_say("%s: used the detail, for %s", session->name,
			       as_duration(detail).text);
	else if (!detail)
		provenance_say("%s: used the logbook, for %s: no detail is left of that time",
			       session->name, as_duration(logbook).text);
	else
		provenance_say("%s: used the detail for %s, and the logbook for %s", session->name,
			       as_duration(detail).text, as_duration(logbook).text);
}

void session_warn(struct session *session)
{
	const struct totals *totals = &session->totals;

	if (session->first_pass->warned)
		return;
	session->first_pass->warned = true;
	fflush(stdout);
	for (unsigned int i = 0; i < session->info->len; i++) {
		const struct info_line *info = &g_array_index(session->info, struct info_line, i);

		if (g_str_equal(info->key, "notice"))
			provenance_say("%s: %s", session->name, info->value);
	}
	warn_of_gaps(session);
	if (totals->unnamed)
		provenance_say("%s: %s kept without a task's name or mappings", session->name,
			       as_count(totals->unnamed, "sample").text);
	if (totals->thinned)
		provenance_add_note("%s: samples were thinned, and those kept stand for several",
				    session->name);
	if (totals->wrapped && session->period.first <= session->extent.first)
		provenance_add_note("%s: the start of the recording is gone", session->name);
	if (!totals->complete && session->period.last >= session->extent.last)
		provenance_say(
			"%s: the recording has no clean end: it was cut off, or is still being written",
			session->name);
}
