// SPDX-License-Identifier: MIT
#include "host/session/selection_walk.h"

#include "core/lib/message.h"
#include "host/session/chronicle.h"
#include "host/session/provenance.h"
#include "host/session/units.h"

static int find_recording(const struct input *input, struct recording_choice choice,
			  unsigned int *index)
{
	u32 oldest = input->recordings[0].number;
	u32 newest = input->recordings[input->nr_recordings - 1].number;
	const char *sign = choice.kind == CHOOSE_BACK ? "-" : "";

	for (*index = input->nr_recordings; (*index)--;)
		if (choice.number == (choice.kind == CHOOSE_NUMBER ?
					      input->recordings[*index].number :
					      input->nr_recordings - 1 - *index))
			return 0;
	if (oldest == newest)
		return fail(ENOENT, "'%s' has no recording %s%u\nits only one is %u", input->name,
			    sign, choice.number, oldest);
	return fail(ENOENT, "'%s' has no recording %s%u\nits oldest is %u, and its newest %u",
		    input->name, sign, choice.number, oldest, newest);
}

static int find_incident(struct input *input, u32 number, unsigned int *index, struct period *times)
{
	struct chronicle chronicle;
	int error = chronicle_read(&chronicle, input, NULL);
	u32 count = chronicle.incidents.listed->len;

	if (!error && !count)
		error = fail(
			ENOENT,
			"'%s' has no incidents\nthey come of triggers, snapshots and unclean ends",
			input->name);
	if (!error && number > count)
		error = fail(ENOENT,
			     "'%s' has no incident %u\nits last is %u; 'mote-host info' lists them",
			     input->name, number, count);
	if (!error) {
		*index = incident_numbered(&chronicle.incidents, number)->recording;
		*times = incident_numbered(&chronicle.incidents, number)->period;
	}
	chronicle_clear(&chronicle);
	return error;
}

/* Returns whether any of the recording is left. */
static bool narrow_to_dates(struct session *session, const struct selection *selection)
{
	struct period times;

	if (!session_wall_time(session, session->extent.last))
		return false;
	times.first = session_time_of_date(session, selection->since);
	times.last = max(session_time_of_date(session, selection->until), 1) - 1;
	session->period = period_overlap(session->period, times);
	return !period_is_empty(period_overlap(session->period, session->extent));
}

/* What was passed over in the search for some dates. */
struct passed {
	struct period dates;
	u64 undated;
};

static void pass_over(struct passed *passed, const struct session *session)
{
	if (!session_is_dated(session)) {
		passed->undated++;
		return;
	}
	period_widen(&passed->dates, session_wall_time(session, session->extent.first));
	period_widen(&passed->dates, session_wall_time(session, session->extent.last));
}

static int report_passed(const struct input *input, const struct passed *passed, bool has_found)
{
	if (passed->undated)
		provenance_say("%s: left out %s made while the device did not know the date\n"
			       "'mote-host info' lists them, and --recording N reads one",
			       input->name, as_count(passed->undated, "recording").text);
	if (has_found)
		return 0;
	if (!passed->dates.first)
		return fail(ENODATA, "'%s' has nothing of that time", input->name);
	return fail(ENODATA,
		    "'%s' has nothing of that time\n"
		    "what was searched is from %s to %s; 'mote-host info' lists its boots",
		    input->name, as_date(passed->dates.first).text,
		    as_date(passed->dates.last).text);
}

static int walk(struct input *input, const struct selection *selection, session_fn *take,
		void *context)
{
	unsigned int index = 0, end = input->nr_recordings;
	struct period times = ALL_TIME;
	struct dating dating = {};
	struct passed passed = {};
	bool has_found = false;
	int error = 0;

	if (selection->incident)
		error = find_incident(input, selection->incident, &index, &times);
	else if (!selection_spans_recordings(selection))
		error = find_recording(input, selection->recordings, &index);
	if (!selection_spans_recordings(selection) || selection->incident)
		end = index + 1;
	for (; !error && index < end; index++) {
		g_autoptr(session_t) session = NULL;

		error = session_open_dated(&session, input, index, &dating, NULL);
		if (error)
			break;
		session->period = times;
		if (selection->has_dates && !narrow_to_dates(session, selection)) {
			pass_over(&passed, session);
			continue;
		}
		if (selection_spans_recordings(selection) && input->nr_recordings > 1)
			session_name_by_number(session);
		has_found = true;
		error = take(context, session);
	}
	return error ?: report_passed(input, &passed, has_found);
}

int selection_walk(char *const *paths, const struct selection *selection, session_fn *take,
		   void *context)
{
	struct input *input = NULL;
	int error = input_open_all(paths, &input) ?: walk(input, selection, take, context);

	input_close(input);
	return error;
}
