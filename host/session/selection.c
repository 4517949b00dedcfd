// SPDX-License-Identifier: MIT
#include "host/session/selection.h"

#include <stdio.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "host/input/piece_files.h"
#include "host/session/date_text.h"
#include "host/session/provenance.h"
#include "host/session/selection_walk.h"
#include "host/session/units.h"
#include "os/stderr.h"

static struct selection asked = { .until = NEVER };

int recording_choice_parse(struct recording_choice *choice, const char *option, const char *text)
{
	g_autofree char *word = g_strstrip(g_strdup(text));
	bool is_back = *word == '-';
	u64 number;

	provenance_add_filter(option, text);
	if (!g_ascii_strcasecmp(word, "all"))
		*choice = (struct recording_choice){ CHOOSE_ALL };
	else if (parse_number(word + is_back, &number) && number && number <= UINT32_MAX)
		*choice = (struct recording_choice){ is_back ? CHOOSE_BACK : CHOOSE_NUMBER,
						     number };
	else
		return misuse("bad value '%s' for --%s\n"
			      "give a number that 'mote-host info' lists; they start at 1.\n"
			      "-1 is the one before the newest, and 'all' is all",
			      text, option);
	return 0;
}

static int set_recording(const char *text)
{
	return recording_choice_parse(&asked.recordings, "recording", text);
}

int selection_set_since(const char *text)
{
	asked.has_dates = true;
	provenance_add_filter("since", text);
	return date_parse(&asked.since, "since", text);
}

int selection_set_until(const char *text)
{
	asked.has_dates = true;
	provenance_add_filter("until", text);
	return date_parse(&asked.until, "until", text);
}

static int set_incident(const char *text)
{
	u64 number;

	if (!parse_number(text, &number) || !number || number > UINT32_MAX)
		return misuse("bad value '%s' for --incident\n"
			      "give a number that 'mote-host info' lists; they start at 1",
			      text);
	asked.incident = number;
	provenance_add_filter("incident", text);
	return 0;
}

/* clang-format off */
const struct option_entry session_options[] = {
	OPTION(CALL, "", "recording", "N", set_recording, "read this one of a ring's recordings, or all; -1 is the one before the newest (default: the newest)"),
	OPTION(CALL, NEWER, "since", "DATE", selection_set_since, "only from this date on, in UTC: 2026-01-31 or '2026-01-31 14:30'; in any recording"),
	OPTION(CALL, NEWER, "until", "DATE", selection_set_until, "only before this date"),
	OPTION(CALL, NEWER, "incident", "N", set_incident, "only the time of this incident, as 'info' lists them"),
	OPTION(FLAG, "v", "verbose", "", &messages.verbose, "say more, such as which files are used"),
	OPTION_END,
};
/* clang-format on */

bool selection_has_period(void)
{
	return asked.has_dates || asked.incident;
}

bool selection_is_plural(void)
{
	return selection_spans_recordings(&asked);
}

struct period selection_dates(void)
{
	return (struct period){ asked.since, asked.until - (asked.until != NEVER) };
}

int sessions_each(char *const *paths, session_fn *take, void *context)
{
	if (asked.since >= asked.until)
		return misuse("--until is not later than --since\n"
			      "a date without an hour is the start of that day");
	if (asked.incident && asked.recordings.kind && asked.recordings.kind != CHOOSE_ALL)
		return misuse("--incident and --recording do not go together\n"
			      "incidents are counted through the whole file: give only --incident");
	return selection_walk(paths, &asked, take, context);
}

int sessions_chosen(const char *path, struct recording_choice choice, session_fn *take,
		    void *context)
{
	return selection_walk((char *[]){ (char *)path, NULL }, &(struct selection){ choice }, take,
			      context);
}

int sessions_of_arguments(int argc, char **argv, session_fn *take, void *context)
{
	g_autoptr(GPtrArray) groups = group_piece_files(argc, argv);
	int error = 0;

	if (!argc)
		return misuse("no recording is named\ngive its path, or - for standard input");
	for (u32 i = 0; i < groups->len && !error; i++)
		error = sessions_each(groups->pdata[i], take, context);
	return error;
}

int sessions_of_argument(int argc, char **argv, session_fn *take, void *context)
{
	g_autoptr(GPtrArray) groups = group_piece_files(argc, argv);

	if (groups->len > 1)
		return misuse("'%s' is one word too many: this command reads one file",
			      *(char **)groups->pdata[1]);
	return sessions_of_arguments(argc, argv, take, context);
}

void session_print_heading(const struct session *session)
{
	u64 date = session_wall_time(session, session->extent.first);

	if (selection_is_plural() && session->input->nr_recordings > 1)
		printf("# recording %u%s%s\n", session_recording(session)->number,
		       date ? ", from " : "", date ? as_date(date).text : "");
}
