// SPDX-License-Identifier: MIT
#include "host/summary/fleet_tags.h"

#include "host/summary/device_summary.h"
#include "host/summary/device_tags.h"

/* A key is still a name if fewer than one in this many share a value, as two rings of a device do.
 */
#define SHARING_ONE_IN 10

static json_t *member(json_t *object, const char *key)
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, json_object());
	return json_object_get(object, key);
}

static void count_values(json_t *counts, const json_t *values)
{
	const json_t *value;
	size_t i;

	json_array_foreach(values, i, value)
		add_to(counts, json_string_value(value), 1);
}

/* The counts of a key that has had too many values become null. */
void fleet_count_device(json_t *fleet, const json_t *summary)
{
	json_t *by_tag = member(fleet, "by_tag"), *values;
	const char *key;

	json_object_foreach(json_object_get(summary, "tag_values"), key, values) {
		if (!json_object_get(by_tag, key) && json_object_size(by_tag) >= TAG_KEYS_MAX)
			continue;
		if (json_is_object(member(by_tag, key)))
			count_values(member(by_tag, key), values);
		if (json_object_size(member(by_tag, key)) > TAG_VALUES_MAX)
			json_object_set_new(by_tag, key, json_null());
	}
}

void fleet_count_finding(const json_t *fleet, json_t *group, const json_t *finding)
{
	json_t *by_tag = member(group, "by_tag"), *values;
	const char *key;

	json_object_foreach(json_object_get(finding, "tag_values"), key, values)
		if (json_is_object(json_object_get(json_object_get(fleet, "by_tag"), key)))
			count_values(member(by_tag, key), values);
		else
			json_object_del(by_tag, key);
}

static bool is_name(json_t *counts)
{
	u64 devices = 0, values = 0;
	const json_t *count;
	const char *value;

	json_object_foreach(counts, value, count) {
		devices += *value ? json_integer_value(count) : 0;
		values += !!*value;
	}
	return json_is_null(counts) ||
	       (values > 1 && (devices - values) * SHARING_ONE_IN < devices);
}

/* Of the tags of the devices that a finding lists, only their names stay. */
static void settle_finding(json_t *finding, json_t *names)
{
	json_t *tags, *value;
	const char *key;
	void *next;
	size_t i;

	json_object_del(finding, "tag_values");
	json_object_foreach(names, key, value)
		json_object_del(json_object_get(finding, "by_tag"), key);
	json_array_foreach(json_object_get(finding, "names"), i, tags)
		json_object_foreach_safe(tags, next, key, value)
			if (!json_object_get(names, key))
				json_object_del(tags, key);
}

void fleet_settle_tags(json_t *fleet)
{
	json_t *by_tag = member(fleet, "by_tag"), *list = json_array(), *item;
	json_auto_t *names = json_object();
	const char *key;
	void *next;
	size_t i;

	json_object_foreach_safe(by_tag, next, key, item) {
		if (!is_name(item))
			continue;
		json_object_set_new(names, key, json_true());
		json_array_append_new(list, json_string(key));
		json_object_del(by_tag, key);
	}
	json_object_set_new(fleet, "name_tags", list);
	json_array_foreach(json_object_get(fleet, "findings"), i, item)
		settle_finding(item, names);
}
