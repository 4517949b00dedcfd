// SPDX-License-Identifier: MIT
#include "host/session/session.h"

#include <string.h>

#include "host/session/first_pass.h"
#include "host/session/machine.h"

int session_from_input(struct session **result, struct input *input, unsigned int index,
		       const struct watcher *watcher)
{
	struct session *session = g_new0(struct session, 1);
	int error;

	session->path = input->name;
	session->name = g_strdup(input->name);
	session->period = ALL_TIME;
	session->input = input_hold(input);
	session->recording = index;
	error = first_pass_run(session, watcher);
	machine_reset(session);
	if (error)
		g_clear_pointer(&session, session_close);
	*result = session;
	return error;
}

struct session *session_hold(struct session *session)
{
	session->holds++;
	return session;
}

void session_name_by_number(struct session *session)
{
	g_free(session->name);
	session->name = g_strdup_printf("%s, recording %u", session->path,
					session_recording(session)->number);
}

void session_close(struct session *session)
{
	if (!session || session->holds--)
		return;
	machine_free(session);
	first_pass_free(session);
	input_close(session->input);
	g_free(session->name);
	g_free(session);
}

const char *session_info(const struct session *session, const char *key)
{
	return g_hash_table_lookup(session->first_pass->info_values, key);
}

const struct arch_abi *session_kernel(const struct session *session)
{
	const char *machine = session_info(session, "machine");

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

bool session_has_samples(const struct session *session, const char *name)
{
	for (unsigned int i = 0; i < session->nr_events; i++)
		if (session->event_samples[i] && !strcmp(session->events[i].name, name))
			return true;
	return false;
}
