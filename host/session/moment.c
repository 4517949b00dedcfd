// SPDX-License-Identifier: MIT
#include "host/session/moment.h"

#include <stdio.h>

#include "core/lib/message.h"
#include "host/session/survey.h"
#include "host/session/units.h"

#define GAPS_IN_WARNING 3

static const char *const names[] = {
	[MOMENT_LOSS] = "loss",		  [MOMENT_SINK_LOSS] = "loss",
	[MOMENT_SIDE_BAND_LOSS] = "loss", [MOMENT_DAMAGE] = "damage",
	[MOMENT_UNNAMED] = "unnamed",	  [MOMENT_THINNING] = "thinning",
	[MOMENT_CLOCK_SET] = "clock",	  [MOMENT_TRIGGER] = "trigger",
	[MOMENT_MARK] = "mark",		  [MOMENT_KMSG] = "kmsg",
};

static enum moment_kind kind_of_loss(u64 cause)
{
	static const enum moment_kind kinds[] = {
		[LOSS_KERNEL] = MOMENT_LOSS,
		[LOSS_SINK] = MOMENT_SINK_LOSS,
		[LOSS_SIDE_BAND] = MOMENT_SIDE_BAND_LOSS,
		[LOSS_NAMES] = MOMENT_UNNAMED,
		[LOSS_DAMAGE] = MOMENT_DAMAGE,
	};

	return cause < ARRAY_SIZE(kinds) ? kinds[cause] : MOMENT_LOSS;
}

bool moment_of(const struct record *record, u64 time, struct moment *moment)
{
	size_t size;
	const struct note *note = note_of(record, &size);

	*moment = (struct moment){ MOMENT_LOSS, time };
	moment->value = note ? note->a : record_lost_count(record);
	if (!note)
		return moment->value;
	switch (record->type) {
	case NOTE_LOSS:
		moment->kind = kind_of_loss(note->b);
		return true;
	case NOTE_THINNING:
		moment->kind = MOMENT_THINNING;
		return true;
	case NOTE_CLOCK:
		moment->kind = MOMENT_CLOCK_SET;
		return note->b == 1;
	case NOTE_TRIGGER:
		moment->kind = MOMENT_TRIGGER;
		break;
	case NOTE_MARK:
		moment->kind = MOMENT_MARK;
		break;
	case NOTE_KMSG:
		moment->kind = MOMENT_KMSG;
		break;
	default:
		return false;
	}
	while (size && note->data[size - 1] == '\n')
		size--;
	moment->text = printable(note->data, size);
	return true;
}

const char *moment_name(const struct moment *moment)
{
	return names[moment->kind];
}

static struct phrase how_many(const struct moment *moment, const char *noun)
{
	struct phrase some;

	snprintf(some.text, sizeof(some.text), "an unknown number of %ss", noun);
	return moment->value ? as_count(moment->value, noun) : some;
}

void moment_describe(const struct moment *moment, GString *text)
{
	switch (moment->kind) {
	case MOMENT_LOSS:
		g_string_append_printf(text, "the kernel dropped %s",
				       how_many(moment, "record").text);
		break;
	case MOMENT_SINK_LOSS:
	case MOMENT_SIDE_BAND_LOSS:
		g_string_append_printf(text, "the sink was too slow for %s",
				       how_many(moment, moment->kind == MOMENT_SINK_LOSS ?
								"sample" :
								"side-band record")
					       .text);
		break;
	case MOMENT_DAMAGE:
		g_string_append_printf(text, "%s could not be read", how_many(moment, "byte").text);
		if (moment->until)
			g_string_append_printf(text, ", up to %s",
					       as_seconds(moment->until, false).text);
		break;
	case MOMENT_UNNAMED:
		g_string_append_printf(text, "%s kept without a task's name or mappings",
				       how_many(moment, "sample").text);
		break;
	case MOMENT_THINNING:
		if (moment->value > 1)
			g_string_append_printf(text, "1 sample in %llu is kept", moment->value);
		else
			g_string_append(text, "every sample is kept again");
		break;
	case MOMENT_CLOCK_SET:
		g_string_append_printf(text, "set to %s", as_date(moment->value).text);
		break;
	case MOMENT_KMSG:
		g_string_append_printf(text, "<%llu> %s", moment->value, moment->text);
		break;
	default:
		g_string_append(text, moment->text);
	}
}

static void warn_of_gaps(const struct session *session)
{
	const struct totals *totals = &session->totals;
	g_autoptr(GString) text = g_string_new(NULL);
	unsigned int shown = 0;

	for (unsigned int i = 0; i < session->moments->len && shown < GAPS_IN_WARNING; i++) {
		const struct moment *moment = &g_array_index(session->moments, struct moment, i);

		if (!moment_is_gap(moment))
			continue;
		g_string_truncate(text, 0);
		moment_describe(moment, text);
		say("%s: %s at %s: %s", session->path, moment_name(moment),
		    moment->time ? as_seconds(moment->time, false).text : "the start", text->str);
		shown++;
	}
	if (totals->gaps > shown)
		say("%s: in all, %s lost and %s damaged, in %s\n'mote-host info' lists them",
		    session->path, as_count(totals->lost, "record").text,
		    as_count(totals->damaged_bytes, "byte").text,
		    as_count(totals->gaps, "place").text);
}

void session_warn(struct session *session)
{
	const struct totals *totals = &session->totals;

	if (session->survey->warned)
		return;
	session->survey->warned = true;
	fflush(stdout);
	for (unsigned int i = 0; i < session->facts->len; i++) {
		const struct fact *fact = &g_array_index(session->facts, struct fact, i);

		if (g_str_equal(fact->key, "notice"))
			say("%s: %s", session->path, fact->value);
	}
	warn_of_gaps(session);
	if (totals->unnamed)
		say("%s: %s kept without a task's name or mappings", session->path,
		    as_count(totals->unnamed, "sample").text);
	if (!totals->complete)
		say("%s: the recording has no clean end: it was cut off, or is still being written",
		    session->path);
}
