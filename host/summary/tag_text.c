// SPDX-License-Identifier: MIT
#include "host/summary/tag_text.h"

#include <stdio.h>
#include <string.h>

#include "host/summary/device_summary.h"
#include "host/symbols/intern.h"

#define VALUES_SHOWN 4

static const char *shown(const char *value)
{
	return *value ? value : "none";
}

static void print_values(const json_t *values, const char *joint)
{
	const json_t *value;
	size_t i;

	json_array_foreach(values, i, value)
		printf("%s%s", i ? joint : "", shown(json_string_value(value)));
}

void print_device_tags(const json_t *summary)
{
	const json_t *values;
	const char *key;

	json_object_foreach(json_object_get(summary, "tag_values"), key, values) {
		const char *now = string_in(json_object_get(summary, "tags"), key) ?: "";
		const json_t *last = json_array_get(values, json_array_size(values) - 1);

		printf("Tag %s: ", key);
		print_values(values, ", then ");
		if (strcmp(now, json_string_value(last)) != 0)
			printf(", and now %s again", shown(now));
		putchar('\n');
	}
}

static int by_count(const void *a, const void *b, void *counts)
{
	const char *first = *(const char *const *)a, *second = *(const char *const *)b;

	return descending(number_in(counts, first), number_in(counts, second)) ?:
		       strcmp(first, second);
}

/* The most common first. With @totals, each is set against the devices that have that value. */
static void print_counts(json_t *counts, const json_t *totals, bool in_full)
{
	g_autoptr(GPtrArray) values = g_ptr_array_new();
	const json_t *count;
	const char *value;
	u32 nr_shown;

	json_object_foreach(counts, value, count)
		g_ptr_array_add(values, (void *)value);
	g_ptr_array_sort_with_data(values, by_count, counts);
	nr_shown = in_full ? values->len : min(values->len, VALUES_SHOWN);
	for (u32 i = 0; i < nr_shown; i++) {
		value = values->pdata[i];
		printf("%s%s (%llu", i ? ", " : "", shown(value), number_in(counts, value));
		if (totals)
			printf(" of %llu", number_in(totals, value));
		putchar(')');
	}
	if (nr_shown < values->len)
		printf(", and %u more", values->len - nr_shown);
	putchar('\n');
}

void print_fleet_tags(const json_t *fleet, bool in_full)
{
	const char *key;
	json_t *counts;

	json_object_foreach(json_object_get(fleet, "by_tag"), key, counts) {
		printf("Tag %s: ", key);
		print_counts(counts, NULL, in_full);
	}
}

/* The most devices that have any one value. */
static u64 most_of(json_t *counts)
{
	const json_t *count;
	const char *value;
	u64 most = 0;

	json_object_foreach(counts, value, count)
		most = max(most, (u64)json_integer_value(count));
	return most;
}

static void print_fleet_finding_tags(const json_t *fleet, const json_t *finding, const char *indent,
				     bool in_full)
{
	const char *key;
	json_t *counts;

	json_object_foreach(json_object_get(finding, "by_tag"), key, counts) {
		json_t *totals = json_object_get(json_object_get(fleet, "by_tag"), key);
		bool is_only = json_object_size(counts) == 1 &&
			       most_of(counts) == number_in(finding, "devices");

		if (json_object_size(totals) == 1 && most_of(totals) == number_in(fleet, "devices"))
			continue;
		printf("%s%s%s ", indent, is_only ? "only " : "", key);
		print_counts(counts, totals, in_full);
	}
}

void print_finding_tags(const json_t *summary, const json_t *finding, const char *indent,
			bool in_full)
{
	const json_t *all;
	const char *key;

	print_fleet_finding_tags(summary, finding, indent, in_full);
	json_object_foreach(json_object_get(summary, "tag_values"), key, all) {
		const json_t *own = json_object_get(json_object_get(finding, "tag_values"), key);

		if (json_array_size(all) < 2 || !own)
			continue;
		printf("%s%s%s ", indent, json_array_size(own) == 1 ? "only " : "", key);
		print_values(own, ", ");
		putchar('\n');
	}
}

void print_device_names(const json_t *finding, size_t index)
{
	json_t *names = json_array_get(json_object_get(finding, "names"), index);
	const char *key, *separator = " (";
	const json_t *value;

	json_object_foreach(names, key, value) {
		printf("%s%s=%s", separator, key, json_string_value(value));
		separator = " ";
	}
	if (json_object_size(names))
		putchar(')');
}
