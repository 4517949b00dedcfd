// SPDX-License-Identifier: MIT
/* mote-host report: picks a kind of report, and feeds it the recordings. */
#include "core/lib/message.h"
#include "host/views/hooks.h"

DECLARE_REGISTRY(report_kinds);

bool report_as_json;
static bool stdio;

static const struct option_entry options[] = {
	OPTION(FLAG, NEWER, "json", "", &report_as_json, "print the report of --spans as JSON"),
	OPTION(FLAG, "", "stdio", "", &stdio, "taken for perf's sake: no report is interactive"),
	OPTION_END,
};

static int find_asked(const struct report_kind **asked)
{
	const struct report_kind *kind;

	*asked = NULL;
	for_each_registered(report_kinds, kind) {
		if (!kind->asked())
			continue;
		if (*asked)
			return misuse("these options belong to different kinds of report\n"
				      "ask for one at a time");
		*asked = kind;
	}
	return 0;
}

static const struct report_kind *best_for(const struct session *session)
{
	const struct report_kind *kind, *best = NULL;
	unsigned int best_score = 0;

	for_each_registered(report_kinds, kind) {
		unsigned int score = kind->suits ? kind->suits(session) : 0;

		if (!best || score > best_score) {
			best = kind;
			best_score = score;
		}
	}
	return best;
}

static int take_session(void *context, struct session *session)
{
	const struct report_kind **kind = context;

	*kind = *kind ?: best_for(session);
	g_assert(*kind);
	if (report_as_json && !(*kind)->has_json)
		return misuse("this kind of report has no JSON\nleave --json out, or add --spans");
	return (*kind)->add(session);
}

static int run(int argc, char **argv)
{
	const struct report_kind *kind;
	int error = find_asked(&kind) ?: sessions_of_arguments(argc, argv, take_session, &kind);

	return error ?: kind->print();
}

/* The options of the kinds come first. */
static const struct option_entry *tables[COMMAND_TABLES_MAX + 1];

static void __attribute__((constructor)) gather_options(void)
{
	const struct option_entry *const common[] = { options, VIEW_OPTIONS };
	const struct report_kind *kind;
	size_t count = 0;

	for_each_registered(report_kinds, kind)
		tables[count++] = kind->options;
	g_assert(count + ARRAY_SIZE(common) <= COMMAND_TABLES_MAX);
	memcpy(tables + count, common, sizeof(common));
}

static const struct command report_command = {
	.name = "report",
	.usage = "FILE...",
	.summary =
		"sum up one or more recordings: hot functions, kernel calls, scheduling or a boot",
	.options = tables,
	.run = run,
};
HOST_COMMAND(report_command);
