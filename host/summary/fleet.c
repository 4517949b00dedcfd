// SPDX-License-Identifier: MIT
#include "host/summary/fleet.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "host/summary/device_summary.h"
#include "host/summary/fleet_tags.h"
#include "host/symbols/intern.h"
#include "host/views/info_chronicle.h"

static int summarize_into(char *const *paths, int fd)
{
	g_autofree char *text = NULL;
	struct evidence evidence;

	if (evidence_read(&evidence, paths))
		return 1;
	text = json_dumps(device_summary(&evidence), JSON_COMPACT);
	return !text || write_all(fd, text, strlen(text));
}

/* Returns NULL once the reason has been reported. */
static json_t *summarize_apart(char *const *paths)
{
	const char *path = paths[0];
	json_t *summary = NULL;
	int ends[2], status = 0;
	FILE *in;
	pid_t child;

	fflush(stdout);
	if (pipe(ends)) {
		fail(errno, "cannot read '%s': no pipe can be made: %m", path);
		return NULL;
	}
	child = fork();
	if (!child)
		_exit(summarize_into(paths, ends[1]));
	if (child < 0)
		fail(errno, "cannot read '%s': no process can be started: %m", path);
	close(ends[1]);
	in = fdopen(ends[0], "r");
	if (in) {
		summary = json_loadf(in, 0, NULL);
		fclose(in);
	}
	if (child > 0 && waitpid(child, &status, 0) > 0 && WIFSIGNALED(status))
		fail(EIO, "cannot read '%s': its reader ended with signal %d", path,
		     WTERMSIG(status));
	return summary;
}

/* A group has the words of its first device, the count of all, and the dates that span them. */
static void add_finding(json_t *fleet, json_t *groups, json_t *finding, json_t *file)
{
	json_t *group = json_object_get(groups, string_in(finding, "key"));
	struct period dates = {};

	if (!group && json_object_size(groups) >= FINDINGS_MAX) {
		add_to(fleet, "findings_left_out", 1);
		return;
	}
	if (group) {
		add_to(group, "count", number_in(finding, "count"));
	} else {
		group = finding;
		json_object_set_new(group, "files", json_array());
		json_object_set_new(group, "names", json_array());
		json_object_set(groups, string_in(group, "key"), group);
	}
	add_to(group, "devices", 1);
	if (number_in(group, "devices") <= FLEET_EXAMPLES) {
		json_array_append(json_object_get(group, "files"), file);
		json_array_append_new(json_object_get(group, "names"),
				      json_copy(json_object_get(finding, "tags")));
	}
	fleet_count_finding(fleet, group, finding);
	period_widen(&dates, number_in(group, "first_date_ns"));
	period_widen(&dates, number_in(group, "last_date_ns"));
	period_widen(&dates, number_in(finding, "first_date_ns"));
	period_widen(&dates, number_in(finding, "last_date_ns"));
	set_number(group, "first_date_ns", dates.first);
	set_number(group, "last_date_ns", dates.last);
}

static size_t rank_of(const json_t *group)
{
	size_t rank = 0;

	while (rank + 1 < NR_FINDING_KINDS && strcmp(finding_kinds[rank], string_in(group, "kind")))
		rank++;
	return rank;
}

static int by_seriousness(const void *first, const void *second)
{
	const json_t *a = *(json_t *const *)first, *b = *(json_t *const *)second;

	return compare(rank_of(a), rank_of(b))					    ?:
		       descending(number_in(a, "devices"), number_in(b, "devices")) ?:
		       descending(number_in(a, "count"), number_in(b, "count"));
}

static json_t *sorted(json_t *groups)
{
	g_autoptr(GPtrArray) order = g_ptr_array_new();
	json_t *list = json_array(), *group;
	const char *key;

	json_object_foreach(groups, key, group)
		g_ptr_array_add(order, group);
	g_ptr_array_sort(order, by_seriousness);
	for (u32 i = 0; i < order->len; i++)
		json_array_append(list, order->pdata[i]);
	return list;
}

static void add_device(json_t *fleet, json_t *groups, json_t *summary, json_t *file)
{
	json_t *findings = json_object_get(summary, "findings"), *item;
	size_t i;

	add_to(fleet, "devices", 1);
	add_to(fleet, "devices_with_findings", !!json_array_size(findings));
	fleet_count_device(fleet, summary);
	json_array_foreach(findings, i, item)
		add_finding(fleet, groups, item, file);
	json_array_foreach(json_object_get(summary, "boots"), i, item) {
		json_object_set(item, "file", file);
		add_to(json_object_get(fleet, "ends"), string_in(item, "end"), 1);
	}
	json_array_foreach(json_object_get(summary, "notices"), i, item)
		say("%s: %s", json_string_value(file), json_string_value(item));
}

json_t *fleet_summary(const GPtrArray *devices, boot_fn *take_boot, void *context)
{
	json_t *unreadable = json_array(), *groups = json_object();
	json_t *fleet = json_pack("{si si si si s{} so}", "files", (int)devices->len, "devices", 0,
				  "devices_with_findings", 0, "findings_left_out", 0, "ends",
				  "unreadable", unreadable);

	for (u32 i = 0; i < devices->len; i++) {
		char *const *paths = devices->pdata[i];
		json_auto_t *summary = summarize_apart(paths), *file = NULL;
		json_t *boot;
		size_t at;
		BUF(name, 4 * PATH_MAX);

		buf_printf(&name, "%s", paths[0]);
		file = json_string(name.text);
		if (summary)
			add_device(fleet, groups, summary, file);
		else if (json_array_size(unreadable) < FLEET_UNREADABLE_MAX)
			json_array_append(unreadable, file);
		json_array_foreach(json_object_get(summary, "boots"), at, boot)
			take_boot(context, boot);
	}
	json_object_set_new(fleet, "findings", sorted(groups));
	fleet_settle_tags(fleet);
	json_decref(groups);
	return fleet;
}
