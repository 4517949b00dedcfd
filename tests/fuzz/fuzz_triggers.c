// SPDX-License-Identifier: MIT
/* The text of triggers, a line each. Events are made up, so that no tracefs is needed. */
#include <assert.h>
#include <glib.h>

#include "os/stderr.h"

/* To forget the triggers of the input before. */
#include "cmd/common/triggers.c" /* NOLINT(bugprone-suspicious-include) */

int __wrap_perf_add_events(const char *list)
{
	g_auto(GStrv) names = g_strsplit(list, ",", 0);

	if (!*names || plan.nr_events + g_strv_length(names) > plan.max_events)
		return -EINVAL;
	for (char **name = names; *name; name++)
		plan.events[plan.nr_events++] = (struct event){ .name = "made up" };
	return 0;
}

int __wrap_noise_add_events(const char *name)
{
	return __wrap_perf_add_events(name);
}

int __wrap_tracefs_find(void)
{
	return -ENOENT;
}

static void check_added(const struct trigger *trigger)
{
	if (trigger->kind == TRIGGER_LOG)
		assert(g_str_has_prefix(trigger->pattern, "*") &&
		       g_str_has_suffix(trigger->pattern, "*"));
	if (!trigger->first)
		return;
	assert(trigger->first <= trigger->last && trigger->last < plan.events + plan.nr_events);
	/* A name must not end the quotes that the kernel's filter has it in. */
	if (trigger->kind == TRIGGER_WAKEUP && g_str_has_prefix(trigger->first->filter, "comm~\""))
		assert(!strchr(trigger->first->filter + strlen("comm~\""), '"')[1]);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct event events[MAX_TRIGGERS];
	static char names[KIB];
	g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
	g_auto(GStrv) lines = g_strsplit(text, "\n", 0);

	messages.fd = -1;
	memset(&triggers, 0, sizeof(triggers));
	plan = (struct plan){ .events = events,
			      .max_events = ARRAY_SIZE(events),
			      .names = names,
			      .names_left = sizeof(names),
			      .recording = true };
	for (char **line = lines; *line; line++) {
		if (g_ascii_isdigit(**line) ? trigger_set_limit(*line) : trigger_add(*line))
			return 0;
		check_added(&triggers.table[triggers.count - 1]);
	}
	triggers_check();
	return 0;
}
