// SPDX-License-Identifier: MIT
/* mote-host ends: how each boot ended, with the kernel's last lines, and how processes did. */
#include <stdio.h>

#include "core/lib/message.h"
#include "host/input/piece_files.h"
#include "host/registry.h"
#include "host/session/selection.h"
#include "host/session/units.h"
#include "host/summary/program_ends.h"
#include "host/symbols/intern.h"
#include "host/symbols/settings.h"

/* Of the recording's own log, where pstore has none. */
#define LAST_LINES 20

static u32 chosen_boot;
static const char *chosen_comm;

static void print_line(u64 time, const char *text)
{
	printf("%15s  %s\n", time ? as_seconds(time, false).text : "-", text);
}

static void print_dump(const struct kernel_dump *dump)
{
	for (u32 i = 0; i < dump->lines->len; i++) {
		const struct dump_line *line = &g_array_index(dump->lines, struct dump_line, i);

		print_line(line->time, line->text);
	}
}

static void print_last_lines(const struct evidence *evidence, const struct boot *boot)
{
	u32 number = evidence->chronicle.input->recordings[boot->last].number;
	const struct log_line *log = (const void *)evidence->log->data;
	u32 end = evidence->log->len, first;

	if (boot->dump.lines && boot->dump.lines->len) {
		printf("\nThe kernel's last lines, from pstore's %s:\n", boot->dump.name);
		print_dump(&boot->dump);
		return;
	}
	while (end && log[end - 1].at.recording > number)
		end--;
	for (first = end; first && end - first < LAST_LINES; first--)
		if (log[first - 1].at.recording != number)
			break;
	if (first < end)
		puts("\nThe last lines that were recorded of the kernel's log:");
	for (; first < end; first++)
		print_line(log[first].at.time, log[first].text);
}

static void print_strays(const struct boot_ends *ends, u32 number)
{
	for (u32 i = 0; i < ends->strays->len; i++) {
		const struct stray_panic *stray = &g_array_index(ends->strays, struct stray_panic,
								 i);

		if (stray->boot != number)
			continue;
		printf("\nIt found a panic of a boot that is not in this file, in pstore's %s:\n",
		       stray->dump.name);
		print_dump(&stray->dump);
	}
}

static void print_boot(const struct evidence *evidence, u32 number)
{
	const struct chronicle *chronicle = &evidence->chronicle;
	const struct boot *boot = &g_array_index(chronicle->ends.boots, struct boot, number - 1);
	const char *why = boot_reason(boot);

	printf("%4u  %-20s  %13s  %s%s%s\n", number,
	       as_short_date(chronicle->chapters[boot->last].is_dated ? boot->last_date : 0).text,
	       boot->times_are_uptime ? as_duration(boot->last_time).text : "unknown",
	       chronicle_end_of(chronicle, boot->last), why ? ": " : "", why ?: "");
	if (!chosen_boot)
		return;
	print_last_lines(evidence, boot);
	print_strays(&chronicle->ends, number);
}

static bool is_chosen(const struct logged_exits *each, void *context)
{
	const struct boot *boot = context;

	return (!boot || (each->index >= boot->first && each->index <= boot->last)) &&
	       (!chosen_comm || g_str_equal(each->exits.comm, chosen_comm));
}

static struct phrase as_moment(struct moment moment)
{
	return moment.date ? as_short_date(moment.date) : as_seconds(moment.time, false);
}

static int by_count(const void *first, const void *second)
{
	const struct logged_exits *a = first, *b = second;

	return descending(a->exits.count, b->exits.count);
}

static void print_programs(const struct evidence *evidence, struct boot *boot)
{
	g_autoptr(GArray) sums = program_ends(evidence, is_chosen, boot);

	g_array_sort(sums, by_count);
	if (sums->len)
		printf("\n%8s  %8s  %-20s  %13s  %-15s  %-15s  End\n", "Count", "In a row", "Last",
		       "Mean life", "Program", "Parent");
	else if (!boot)
		puts("\nIt holds no ends of processes: there were none, or --exits was off");
	for (u32 i = 0; i < sums->len; i++) {
		const struct logged_exits *sum = &g_array_index(sums, struct logged_exits, i);
		const struct exits *exits = &sum->exits;

		printf("%8llu  %8u  %-20s  %13s  %-15s  %-15s  %s\n", exits->count, exits->in_a_row,
		       as_moment(sum->last).text, as_duration(exits->lifetime / exits->count).text,
		       *exits->comm ? exits->comm : "(others)",
		       *exits->parent ? exits->parent : "-",
		       *exits->comm ? as_exit_status(exits).text : "-");
	}
}

static int print_program(const struct evidence *evidence, struct boot *boot)
{
	g_autoptr(GString) text = g_string_new(NULL);
	u64 count = 0;

	for (u32 i = 0; i < evidence->exits->len; i++) {
		const struct logged_exits *each = &g_array_index(evidence->exits,
								 struct logged_exits, i);

		if (!is_chosen(each, boot))
			continue;
		if (!count++)
			printf("%9s  %-20s  %7s  End\n", "Recording", "Last", "Pid");
		exits_describe(&each->exits, g_string_truncate(text, 0));
		printf("%9u  %-20s  %7u  %s\n", each->last.recording, as_moment(each->last).text,
		       each->exits.pid, text->str);
	}
	return count ? 0 :
		       fail(ENODATA,
			    "'%s' holds no end of '%s'\nleave out --comm to list the programs",
			    evidence->path, chosen_comm);
}

static int show(const struct evidence *evidence)
{
	GArray *boots = evidence->chronicle.ends.boots;
	u32 nr_boots = boots->len;
	struct boot *boot;

	if (chosen_boot > nr_boots)
		return fail(ENOENT, "'%s' has no boot %u\nit has %s, counted from 1",
			    evidence->path, chosen_boot, as_count(nr_boots, "boot").text);
	boot = chosen_boot ? &g_array_index(boots, struct boot, chosen_boot - 1) : NULL;
	if (chosen_comm)
		return print_program(evidence, boot);
	printf("Boot  %-20s  %13s  End\n", "Recorded up to", "Uptime");
	for (u32 number = chosen_boot ?: 1; number <= (chosen_boot ?: nr_boots); number++)
		print_boot(evidence, number);
	print_programs(evidence, boot);
	return 0;
}

static int run(int argc, char **argv)
{
	g_autoptr(GPtrArray) devices = group_piece_files(argc, argv);
	struct evidence evidence;
	int error;

	if (devices->len != 1)
		return misuse("%s\ngive one path, or - for standard input",
			      argc ? "several recordings are named" : "no recording is named");
	/* No stack is shown, and there is no option to find a file with. */
	symbol_settings.no_hint = true;
	error = evidence_read(&evidence, argv) ?: show(&evidence);
	evidence_clear(&evidence);
	return error;
}

static const struct option_entry options[] = {
	OPTION(UINT, "b", "boot", "N", &chosen_boot,
	       "only this boot, with the kernel's last lines"),
	OPTION(STRING, "c", "comm", "NAME", &chosen_comm,
	       "list the ends of the program with this name"),
	OPTION_END,
};

static const struct command ends_command = {
	.name = "ends",
	.usage = "FILE",
	.summary = "show how boots and processes ended, with the text of a panic",
	.options = OPTION_TABLES(options),
	.run = run,
};
HOST_COMMAND(ends_command);
