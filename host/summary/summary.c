// SPDX-License-Identifier: MIT
/* mote-host summary: its options, and what it shows with each. */
#include <stdio.h>

#include "core/lib/message.h"
#include "host/input/piece_files.h"
#include "host/session/outfile.h"
#include "host/session/selection.h"
#include "host/summary/device_summary.h"
#include "host/summary/fleet.h"
#include "host/summary/page/summary_page.h"
#include "host/summary/summary_text.h"
#include "host/symbols/settings.h"

#define JSON_STYLE (JSON_INDENT(2) | JSON_REAL_PRECISION(12))

static bool as_json, in_full;
static const char *output;

static int write_page(const struct evidence *evidence, json_t *summary, char **paths)
{
	FILE *out = outfile_open(output, paths);

	return out ? outfile_close(out, summary_page_write(out, evidence, summary)) : -EIO;
}

static int show(struct evidence *evidence, char **paths)
{
	json_auto_t *summary = device_summary(evidence);

	if (!json_array_size(json_object_get(summary, "boots")))
		return fail(ENODATA,
			    "'%s' has nothing of that time\n'mote-host info' lists its boots",
			    paths[0]);
	if (output)
		return write_page(evidence, summary, paths);
	if (as_json) {
		json_dumpf(summary, stdout, JSON_STYLE);
		putchar('\n');
	} else {
		print_device_summary(summary, in_full);
	}
	return 0;
}

static int summarize_device(char **paths)
{
	struct evidence evidence;
	int error = evidence_read(&evidence, paths) ?: show(&evidence, paths);

	evidence_clear(&evidence);
	return error;
}

static void print_boot(void *context, const json_t *boot)
{
	u64 *nr_printed = context;

	if (!as_json)
		return;
	printf("%s\n    ", (*nr_printed)++ ? "," : "");
	json_dumpf(boot, stdout, 0);
}

static int summarize_fleet(const GPtrArray *devices)
{
	json_auto_t *summary = NULL;
	u64 nr_printed = 0;

	if (as_json)
		fputs("{\n  \"boots\": [", stdout);
	summary = fleet_summary(devices, print_boot, &nr_printed);
	if (as_json) {
		fputs("\n  ],", stdout);
		json_dumpf(summary, stdout, JSON_STYLE | JSON_EMBED);
		puts("}");
	} else {
		print_fleet_summary(summary, in_full);
	}
	return number_in(summary, "devices") < devices->len;
}

static int run(int argc, char **argv)
{
	g_autoptr(GPtrArray) devices = group_piece_files(argc, argv);

	if (!argc)
		return misuse("no recording is named\ngive its path, or - for standard input");
	if (period_is_empty(selection_dates()))
		return misuse("--until is not later than --since\n"
			      "a date without an hour is the start of that day");
	if (output && as_json)
		return misuse(
			"-o and --json do not go together\n-o writes a page; send the JSON to a file with >");
	if (output && devices->len > 1)
		return misuse(
			"a page is of one device, and %d files are named\nleave out -o to group their findings",
			argc);
	/* Each device of a fleet has a reader of its own, and each would give it. */
	symbol_settings.no_hint = devices->len > 1;
	if (devices->len > 1)
		return summarize_fleet(devices);
	return (output ? summary_page_check() : 0) ?: summarize_device(argv);
}

static const struct option_entry options[] = {
	OPTION(FLAG, "", "json", "", &as_json, "print one JSON object"),
	OPTION(STRING, "o", "output", "FILE", &output,
	       "write a page with charts, as one HTML file"),
	OPTION(FLAG, "a", "all", "", &in_full, "list every boot and finding, not just a screenful"),
	OPTION(CALL, "", "since", "DATE", selection_set_since,
	       "only boots and findings that reach this date, in UTC"),
	OPTION(CALL, "", "until", "DATE", selection_set_until,
	       "only those that begin before this date"),
	OPTION_END,
};

static const struct command summary_command = {
	.name = "summary",
	.usage = "FILE...",
	.summary = "say what happened to a device or a fleet: boots, crashes, leaks and stalls",
	.options = OPTION_TABLES(options, symbol_options),
	.run = run,
};
HOST_COMMAND(summary_command);
