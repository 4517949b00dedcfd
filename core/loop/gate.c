// SPDX-License-Identifier: MIT
#include "core/loop/gate.h"

#include <string.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"

static bool is_named(const struct event *event, const char *name)
{
	return name && !strcmp(event->name, name);
}

static int check_name(const char *option, const char *name, const struct event *events,
		      unsigned int nr_events)
{
	BUF(names, MESSAGE_MAX * 3 / 4);
	unsigned int unlisted = 0;

	if (!name)
		return 0;
	for (const struct event *event = events; event < events + nr_events; event++) {
		if (is_named(event, name))
			return 0;
		if (event->flags & NOTE_EVENT_HIDDEN)
			continue;
		if (names.length + strlen(event->name) + 32 < names.size)
			buf_printf(&names, " %s", event->name);
		else
			unlisted++;
	}
	if (unlisted)
		buf_printf(&names, " and %u more", unlisted);
	return misuse("--%s: '%s' is not among the events\nthey are:%s", option, name, names.text);
}

int gate_init(struct gate *gate, const struct event *events, unsigned int nr_events)
{
	int error = check_name("switch-on", gate->switch_on, events, nr_events);

	gate->closed = gate->switch_on;
	gate->passed = 0;
	return error ? error : check_name("switch-off", gate->switch_off, events, nr_events);
}

bool gate_admit(struct gate *gate, const struct event *event)
{
	bool switches = is_named(event, gate->closed ? gate->switch_on : gate->switch_off);

	if (switches)
		gate->closed = !gate->closed;
	if (gate_exhausted(gate) || (switches ? !gate->show_switches : gate->closed))
		return false;
	gate->passed++;
	return true;
}
