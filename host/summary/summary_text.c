// SPDX-License-Identifier: MIT
#include "host/summary/summary_text.h"

#include <stdio.h>
#include <string.h>

#include "host/session/units.h"
#include "host/summary/device_summary.h"
#include "host/summary/tag_text.h"

#define BOOTS_SHOWN    6
#define FINDINGS_SHOWN 8
#define FRAMES_SHOWN   4
#define INDENT	       "         "

static size_t count_ends(const json_t *boots, size_t nr, const char *end)
{
	size_t count = 0;

	for (size_t i = 0; i < nr; i++)
		count += !strcmp(string_in(json_array_get(boots, i), "end"), end);
	return count;
}

static void print_earlier_boots(const json_t *boots, size_t nr)
{
	size_t panics = count_ends(boots, nr, "panic"), resets = count_ends(boots, nr, "watchdog");

	printf(INDENT "%s, %zu of them cut", as_count(nr, "earlier boot").text,
	       count_ends(boots, nr, "cut"));
	if (panics)
		printf(", %s", as_count(panics, "panic").text);
	if (resets)
		printf(", %s", as_count(resets, "watchdog reset").text);
	puts("; --all lists them");
}

static void print_boots(const json_t *boots, bool in_full)
{
	size_t nr = json_array_size(boots), first = in_full ? 0 : nr - min(nr, BOOTS_SHOWN);

	printf("%-7s  %-20s  %-20s  End\n", "Boot", "From", "To");
	if (first)
		print_earlier_boots(boots, first);
	for (size_t i = first; i < nr; i++) {
		const json_t *boot = json_array_get(boots, i);
		bool is_dated = json_is_true(json_object_get(boot, "dated"));

		printf("%-7zu  %-20s  %-20s  %s\n", i + 1,
		       as_short_date(is_dated ? number_in(boot, "first_date_ns") : 0).text,
		       as_short_date(is_dated ? number_in(boot, "last_date_ns") : 0).text,
		       string_in(boot, "end"));
	}
}

static void print_moment(const json_t *finding, const char *date, const char *time,
			 const char *recording)
{
	if (number_in(finding, date))
		fputs(as_short_date(number_in(finding, date)).text, stdout);
	else
		printf("%llu s in recording %llu", number_in(finding, time) / NSEC_PER_SEC,
		       number_in(finding, recording));
}

static void print_stack(const json_t *stack)
{
	for (size_t i = 0; i < min(json_array_size(stack), FRAMES_SHOWN); i++)
		printf("  %s\n" INDENT, json_string_value(json_array_get(stack, i)));
}

static void print_finding(const json_t *summary, const json_t *finding, bool in_full)
{
	u64 count = number_in(finding, "count"), devices = number_in(finding, "devices");
	bool is_instant = count == 1 &&
			  number_in(finding, "first_time_ns") == number_in(finding, "last_time_ns");
	const json_t *file;
	size_t i;

	printf("\n%-7s  %s\n" INDENT, string_in(finding, "kind"), string_in(finding, "text"));
	print_stack(json_object_get(finding, "stack"));
	if (count > 1)
		printf("%llu times, ", count);
	fputs(is_instant ? "at " : "from ", stdout);
	print_moment(finding, "first_date_ns", "first_time_ns", "first_recording");
	if (!is_instant) {
		fputs(" to ", stdout);
		print_moment(finding, "last_date_ns", "last_time_ns", "last_recording");
	}
	if (devices)
		printf("\n" INDENT "on %s:", as_count(devices, "device").text);
	json_array_foreach(json_object_get(finding, "files"), i, file) {
		printf(" %s", json_string_value(file));
		print_device_names(finding, i);
	}
	puts(devices > i ? " ..." : "");
	print_finding_tags(summary, finding, INDENT, in_full);
	printf(INDENT "$ %s\n", string_in(finding, "next"));
}

static void print_findings(const json_t *summary, bool in_full)
{
	const json_t *findings = json_object_get(summary, "findings");
	size_t nr = json_array_size(findings), shown = in_full ? nr : min(nr, FINDINGS_SHOWN);

	for (size_t i = 0; i < shown; i++)
		print_finding(summary, json_array_get(findings, i), in_full);
	if (shown < nr)
		printf("\nand %s; --all lists them\n",
		       as_count(nr - shown, "less serious finding").text);
}

void print_device_summary(const json_t *summary, bool in_full)
{
	const json_t *findings = json_object_get(summary, "findings"), *notice;
	size_t i;

	print_boots(json_object_get(summary, "boots"), in_full);
	print_device_tags(summary);
	printf("\n%s, in %s of the vitals and %s of the kernel log\n",
	       json_array_size(findings) ? as_count(json_array_size(findings), "finding").text :
					   "No findings",
	       as_count(number_in(summary, "readings"), "reading").text,
	       as_count(number_in(summary, "log_lines"), "line").text);
	json_array_foreach(json_object_get(summary, "notices"), i, notice)
		printf("Note: %s\n", json_string_value(notice));
	print_findings(summary, in_full);
}

void print_fleet_summary(const json_t *summary, bool in_full)
{
	u64 devices = number_in(summary, "devices"), unread = number_in(summary, "files") - devices;
	const char *end, *separator = "Boots:";
	const json_t *count;

	printf("%s, %llu with findings", as_count(devices, "device").text,
	       number_in(summary, "devices_with_findings"));
	if (unread)
		printf("; %s could not be read", as_count(unread, "file").text);
	putchar('\n');
	json_object_foreach(json_object_get(summary, "ends"), end, count) {
		printf("%s %lld %s", separator, json_integer_value(count), end);
		separator = ",";
	}
	if (*separator == ',')
		putchar('\n');
	print_fleet_tags(summary, in_full);
	if (number_in(summary, "findings_left_out"))
		printf("Note: there was no room for %s\n",
		       as_count(number_in(summary, "findings_left_out"), "more finding").text);
	print_findings(summary, in_full);
}
