// SPDX-License-Identifier: MIT
#include "host/session/session.h"

#include <string.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "host/session/machine.h"
#include "host/session/survey.h"

static u32 chosen_number;

static int choose_recording(const char *text)
{
	u64 number;

	if (!parse_number(text, &number) || !number || number > UINT32_MAX)
		return misuse("bad value '%s' for --recording\n"
			      "give a number that 'mote-host info' lists; they start at 1",
			      text);
	chosen_number = number;
	return 0;
}

const struct option_entry session_options[] = {
	OPTION(CALL, "", "recording", "N", choose_recording,
	       "read this one of a ring's recordings (default: the newest)"),
	OPTION(FLAG, "v", "verbose", "", &messages.verbose,
	       "say more, such as which files are used"),
	OPTION_END,
};

int session_from_input(struct session **result, struct input *input, unsigned int index)
{
	struct session *session = g_new0(struct session, 1);
	int error;

	session->path = input->name;
	session->input = input;
	session->recording = index;
	error = survey_run(session);
	machine_reset(session);
	if (error)
		g_clear_pointer(&session, session_close);
	*result = session;
	return error;
}

int session_open_number(struct session **session, const char *path, u32 number)
{
	struct input *input;
	int error = input_open(path, &input);
	u32 oldest, newest;

	*session = NULL;
	if (error)
		return error;
	for (unsigned int i = input->nr_recordings; i--;)
		if (!number || input->recordings[i].number == number)
			return session_from_input(session, input, i);

	oldest = input->recordings[0].number;
	newest = input->recordings[input->nr_recordings - 1].number;
	if (oldest == newest)
		error = fail(ENOENT, "'%s' has no recording %u\nits only one is %u", input->name,
			     number, oldest);
	else
		error = fail(ENOENT,
			     "'%s' has no recording %u\nits oldest is %u, and its newest %u",
			     input->name, number, oldest, newest);
	input_close(input);
	return error;
}

int session_open(struct session **session, const char *path)
{
	return session_open_number(session, path, chosen_number);
}

int session_open_argument(struct session **session, int argc, char **argv)
{
	*session = NULL;
	if (!argc)
		return misuse("no recording is named\ngive its path, or - for standard input");
	if (argc > 1)
		return misuse("'%s' is one word too many: this command reads one recording",
			      argv[1]);
	return session_open(session, argv[0]);
}

void session_close(struct session *session)
{
	if (!session)
		return;
	machine_free(session);
	survey_free(session);
	input_close(session->input);
	g_free(session);
}

const char *session_fact(const struct session *session, const char *key)
{
	return g_hash_table_lookup(session->survey->fact_values, key);
}

const struct arch_abi *session_kernel(const struct session *session)
{
	const char *machine = session_fact(session, "machine");

	return machine ? arch_find(machine) : NULL;
}

struct event *session_event(const struct session *session, const char *name)
{
	for (unsigned int i = 0; i < session->nr_events; i++)
		if (!strcmp(session->events[i].name, name))
			return &session->events[i];
	return NULL;
}

bool session_has_field(const struct session *session, u32 bits)
{
	for (unsigned int i = 0; i < session->nr_events; i++)
		if (session->event_samples[i] && session->events[i].layout.sample_type & bits)
			return true;
	return false;
}
