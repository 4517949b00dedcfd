// SPDX-License-Identifier: MIT
/* A panic that pstore kept, an oops that got into the log, and a reset by a watchdog. */
#include "host/summary/log_search.h"
#include "host/summary/next_command.h"

#define FUNCTION "^ ?(?:RIP: \\w+:|EIP: |e?pc ?: |PC is at )([\\w.]+)\\+0x"
/* An oops that was logged this close to a panic is the one that caused it. */
#define SAME_CRASH (10 * NSEC_PER_SEC)

enum weight {
	OOPS = 1,
	RESET,
	FATAL
};

static const struct log_pattern patterns[] = {
	{ "BUG: ", "^BUG: (?:kernel NULL pointer|unable to handle|.*stack guard page)" },
	{ "Unable to handle kernel", "^Unable to handle kernel" },
	{ "kernel BUG at", "^kernel BUG at" },
	{ "Oops", "^(?:Internal error: )?Oops" },
	{ " [#", "^[\\w ,:-]+: [0-9a-f]+ \\[#\\d+\\]" },
	{ "Kernel panic", "^Kernel panic - not syncing" },
	{},
};

struct crash {
	const struct log_line *line, *end; /* of its report */
	const char *task, *function;
};

/* Returns false for a further line of the report that @crash already is. */
static bool read_crash(struct crash *crash, const struct log_match *match)
{
	if (crash->end && match->line <= crash->end)
		return false;
	log_explain(match);
	*crash = (struct crash){ match->line, log_report_end(match),
				 log_find_in_report(match, LOG_COMM),
				 log_find_in_report(match, FUNCTION) };
	return true;
}

static struct finding finding_of(struct findings *findings, const struct crash *crash,
				 const char *verb, const char *text)
{
	const char *function = crash->function, *task = crash->task;

	return (struct finding){
		FINDING_CRASH,
		.key = findings_printf(findings, "kernel in %s",
				       function ?: log_shape(findings, text)),
		.task = task,
		.text = findings_printf(findings, "the kernel %s%s%s%s%s: %s", verb,
					function ? " in " : "", function ?: "",
					task ? ", running " : "", task ?: "", text),
	};
}

static const struct boot *boot_of_line(const struct chronicle *chronicle,
				       const struct log_line *line)
{
	unsigned int index = 0;

	while (chronicle->input->recordings[index].number != line->at.recording)
		index++;
	return boot_of_recording(&chronicle->ends, index);
}

static bool is_in_panic(const struct chronicle *chronicle, const struct log_line *line)
{
	const struct boot *boot = boot_of_line(chronicle, line);

	if (!boot_panicked(boot) || boot->is_stopped ||
	    line->at.time + SAME_CRASH < boot->last_time)
		return false;
	for (u32 i = 0; i < boot->dump.lines->len; i++)
		if (g_str_equal(g_array_index(boot->dump.lines, struct dump_line, i).text,
				line->text))
			return true;
	return false;
}

static void take_logged(void *context, const struct log_match *match)
{
	struct findings *findings = match->findings;
	struct finding finding;

	if (!read_crash(context, match) || is_in_panic(&findings->evidence->chronicle, match->line))
		return;
	finding = finding_of(findings, context, "crashed", match->line->text);
	finding.next = next_log(findings, match->line, NULL);
	finding.first = match->line->at;
	finding.weight = OOPS;
	findings_add(findings, finding);
}

struct panic {
	struct crash oops, panic;
};

/* Only the first panic counts: the way down may meet more. */
static void take_dumped(void *context, const struct log_match *match)
{
	struct panic *panic = context;

	if (panic->panic.line)
		return;
	if (g_str_has_prefix(match->line->text, DUMP_PANIC_PREFIX))
		read_crash(&panic->panic, match);
	else
		read_crash(&panic->oops, match);
}

/* A panic that follows an oops says only "Fatal exception", or that it had to kill init. */
static struct finding finding_of_panic(struct findings *findings, const struct kernel_dump *dump)
{
	g_autoptr(GArray) log = g_array_new(false, true, sizeof(struct log_line));
	struct panic panic = {};

	g_array_set_size(log, dump->lines->len);
	for (u32 i = 0; i < log->len; i++) {
		const struct dump_line *line = &g_array_index(dump->lines, struct dump_line, i);

		g_array_index(log, struct log_line, i) = (struct log_line){ .at.time = line->time,
									    .text = line->text };
	}
	log_search_in(findings, log, patterns, take_dumped, &panic);
	if (!panic.panic.line)
		return finding_of(findings, &panic.oops, "panicked", "pstore lacks the reason");
	if (!panic.oops.line || panic.oops.end->at.time + NSEC_PER_SEC < panic.panic.line->at.time)
		return finding_of(findings, &panic.panic, "panicked", dump->reason);
	return finding_of(
		findings, &panic.oops, "panicked",
		findings_printf(findings, "%s, after %s", dump->reason, panic.oops.line->text));
}

static struct finding finding_of_reset(struct findings *findings, const struct boot *boot)
{
	return (struct finding){
		FINDING_CRASH,
		.key = "watchdog",
		.text = findings_printf(findings, "a watchdog reset the device: %s",
					boot->reset_by),
	};
}

static struct finding finding_of_unreadable(struct findings *findings, const struct boot *boot)
{
	return (struct finding){
		FINDING_CRASH,
		.key = "unreadable dump",
		.text = findings_printf(
			findings,
			"the kernel dumped its log to pstore, as %s, which cannot be decompressed",
			boot->dump.name),
	};
}

/* Its date is reckoned from the recording, whose clock may have been set long after the boot. */
static struct moment end_of(const struct chronicle *chronicle, const struct boot *boot)
{
	u64 later = boot->times_are_uptime ?
			    boot->dump.time - min(boot->dump.time, boot->last_time) :
			    0;

	return (struct moment){ chronicle->input->recordings[boot->last].number,
				boot->last_time + later,
				chronicle->chapters[boot->last].is_dated ? boot->last_date + later :
									   0 };
}

static void add_end(struct findings *findings, const struct boot *boot, u32 number)
{
	struct finding finding;

	if (boot_panicked(boot))
		finding = finding_of_panic(findings, &boot->dump);
	else if (boot->reset_by)
		finding = finding_of_reset(findings, boot);
	else if (boot->dump.lines && boot->dump.verdict == DUMP_UNREADABLE)
		finding = finding_of_unreadable(findings, boot);
	else
		return;
	finding.next = next_command(findings, findings_printf(findings, "ends --boot %u", number));
	finding.first = end_of(&findings->evidence->chronicle, boot);
	finding.weight = boot_panicked(boot) ? FATAL : RESET;
	findings_add(findings, finding);
}

static void add_stray(struct findings *findings, const struct stray_panic *stray)
{
	const struct chronicle *chronicle = &findings->evidence->chronicle;
	const struct chapter *chapter = &chronicle->chapters[stray->found_by];
	struct finding finding = finding_of_panic(findings, &stray->dump);

	finding.text = findings_printf(findings, "in a boot that left no recording, %s",
				       finding.text);
	finding.next = next_command(findings,
				    findings_printf(findings, "ends --boot %u", stray->boot));
	finding.first = (struct moment){ chronicle->input->recordings[stray->found_by].number,
					 chapter->times.first,
					 chapter->is_dated ? chapter->dates.first : 0 };
	finding.weight = FATAL;
	findings_add(findings, finding);
}

static void kernel_crash(struct findings *findings, struct evidence *evidence)
{
	const struct boot_ends *ends = &evidence->chronicle.ends;

	log_search(findings, patterns, take_logged, &(struct crash){});
	for (u32 i = 0; i < ends->boots->len; i++)
		add_end(findings, &g_array_index(ends->boots, struct boot, i), i + 1);
	for (u32 i = 0; i < ends->strays->len; i++)
		if (g_array_index(ends->strays, struct stray_panic, i).is_new)
			add_stray(findings, &g_array_index(ends->strays, struct stray_panic, i));
}

DETECTOR(FINDING_CRASH, kernel_crash);
