// SPDX-License-Identifier: MIT
/* mote list: the events that this machine has, one a line, each as -e takes it. */
#include <string.h>

#include "cmd/commands.h"
#include "core/event/names.h"
#include "core/lib/glob.h"
#include "core/lib/message.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/source/perf/open.h"
#include "drivers/source/perf/resolve.h"

/* The first five are in the order of enum perf_type. */
static const char classes[] = "hardware|hw software|sw tracepoint cache|hwcache arch pmu";

#define CLASS_PMU 5

struct listing {
	int class; /* or negative for all */
	const char *pattern;
	unsigned int shown;
};

static bool is_wanted(const struct listing *listing, int class, const char *name)
{
	if (listing->class >= 0)
		return class == listing->class;
	return strstr(name, listing->pattern) || glob_matches_any_case(listing->pattern, name);
}

static void show(struct listing *listing, int class, const char *name, const char *remark)
{
	BUF(label, EVENT_NAME_MAX);

	words_get(classes, class, &label);
	print("%-48s %s%s\n", name, label.text, remark);
	listing->shown++;
}

static int show_named(void *context, const struct named_event *event)
{
	int class = event->pmu ? CLASS_PMU : (int)event->attr.type;
	const char *remark = "";
	BUF(name, EVENT_NAME_MAX);

	if (event->pmu)
		buf_printf(&name, "%s/%s/", event->pmu, event->name);
	else
		buf_puts(&name, event->name);
	if (!is_wanted(context, class, name.text) && !is_wanted(context, class, event->name))
		return 0;
	if (!event->pmu) {
		int error = attr_probe(&event->attr, false);

		if (error == -EACCES || error == -EPERM)
			remark = ", untried: no permission";
		else if (error)
			return 0;
		else if (attr_probe(&event->attr, true))
			remark = ", counts only";
	}
	show(context, class, name.text, remark);
	return 0;
}

static int show_tracepoint(void *context, const char *name)
{
	if (is_wanted(context, PERF_TYPE_TRACEPOINT, name))
		show(context, PERF_TYPE_TRACEPOINT, name, "");
	return 0;
}

/* Returns whether it has shown any. */
static bool list(const char *word)
{
	struct listing listing = { words_find(classes, word, strlen(word)), word };
	bool with_tracepoints = listing.class < 0 || listing.class == PERF_TYPE_TRACEPOINT;

	resolve_each(show_named, &listing);
	if (IS_ENABLED(CONFIG_TRACEPOINTS) && with_tracepoints && !tracefs_require())
		tracefs_each_event("*:*", show_tracepoint, &listing);
	if (!listing.shown)
		say("this machine has no event like '%s'", word);
	return listing.shown;
}

static int run_list(int argc, char **argv)
{
	bool found = !argc && list("");

	for (int i = 0; i < argc; i++)
		found |= list(argv[i]);
	return found ? 0 : -ENOENT;
}

const struct command list_command = {
	.name = "list",
	.usage = "[hardware|software|cache|arch|pmu|tracepoint|PATTERN]...",
	.summary = "list the events that this machine has",
	.options = (const struct option_entry *const[]){ NULL },
	.run = run_list,
};
