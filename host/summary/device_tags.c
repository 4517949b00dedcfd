// SPDX-License-Identifier: MIT
#include "host/summary/device_tags.h"

#include "host/summary/device_summary.h"
#include "host/symbols/intern.h"
#include "host/views/info_chronicle.h"

static int has_number(const void *number, const void *recording)
{
	return compare(*(const u32 *)number, ((const struct input_recording *)recording)->number);
}

/* Returns NULL if there is no such recording. */
static const struct chapter *chapter_numbered(const struct chronicle *chronicle, u32 number)
{
	const struct input *input = chronicle->input;
	const struct input_recording *found = bsearch(
		&number, input->recordings, input->nr_recordings, sizeof(*found), has_number);

	return found ? &chronicle->chapters[found - input->recordings] : NULL;
}

/* Of the chapters with the same tags, @seen keeps the oldest. */
static void add_once(GPtrArray *seen, const struct chapter *chapter)
{
	for (u32 i = 0; i < seen->len; i++) {
		const struct chapter *known = seen->pdata[i];

		if (known->tags == chapter->tags) {
			seen->pdata[i] = (void *)min(known, chapter);
			return;
		}
	}
	g_ptr_array_add(seen, (void *)chapter);
}

static int by_age(const void *a, const void *b)
{
	return compare(*(const struct chapter *const *)a, *(const struct chapter *const *)b);
}

static const struct tag_set *tags_at(const GPtrArray *seen, u32 index)
{
	return ((const struct chapter *)seen->pdata[index])->tags;
}

void finding_seen_in(struct findings *findings, const char *key, const struct chapter *chapter)
{
	GPtrArray *seen = g_hash_table_lookup(findings->seen_in, key);

	if (!chapter || !g_hash_table_contains(findings->by_key, key))
		return;
	if (!seen) {
		seen = g_ptr_array_new();
		g_hash_table_insert(findings->seen_in, (void *)key, seen);
	}
	add_once(seen, chapter);
}

void finding_note_tags(struct findings *findings, const struct finding *finding)
{
	const struct chronicle *chronicle = &findings->evidence->chronicle;
	const struct chapter *first = chapter_numbered(chronicle, finding->first.recording);
	const struct chapter *last = chapter_numbered(chronicle, finding->last.recording);

	finding_seen_in(findings, finding->key, first);
	/* One thing that lasted, unlike repeats, went on in the recordings between. */
	while (finding->count == 1 && first && last && ++first < last)
		finding_seen_in(findings, finding->key, first);
	finding_seen_in(findings, finding->key, last);
}

static void add_value(json_t *values, const char *text)
{
	json_t *value;
	size_t i;

	json_array_foreach(values, i, value)
		if (!strcmp(json_string_value(value), text))
			return;
	json_array_append_new(values, json_string(text));
}

static const char *value_in(const struct tag_set *set, const char *key)
{
	for_each_tag_in(tag, set)
		if (!strcmp(tag->key, key))
			return tag->value;
	return "";
}

/* For each key of any of the chapters, its values; "" stands for one that lacks it. */
static json_t *values_of(GPtrArray *seen)
{
	json_t *object = json_object(), *values;
	const char *key;

	if (!seen)
		return object;
	g_ptr_array_sort(seen, by_age);
	for (u32 i = 0; i < seen->len; i++)
		for_each_tag_in(tag, tags_at(seen, i))
			if (json_object_size(object) < TAG_KEYS_MAX)
				json_object_set_new(object, tag->key, json_array());
	json_object_foreach(object, key, values)
		for (u32 i = 0; i < seen->len; i++)
			add_value(values, value_in(tags_at(seen, i), key));
	return object;
}

void summary_add_tags(json_t *summary, const struct findings *findings)
{
	const struct chronicle *chronicle = &findings->evidence->chronicle;
	g_autoptr(GPtrArray) seen = g_ptr_array_new();
	const struct tag_set *latest = NULL;
	json_t *finding;
	size_t i;

	for (i = 0; i < chronicle->input->nr_recordings; i++) {
		const struct chapter *chapter = &chronicle->chapters[i];

		if (selection_has_period() && !is_asked_for(chapter->dates))
			continue;
		latest = chapter->tags;
		add_once(seen, chapter);
	}
	json_object_set_new(summary, "tags", latest ? tags_as_json(latest) : json_object());
	json_object_set_new(summary, "tag_values", values_of(seen));

	json_array_foreach(json_object_get(summary, "findings"), i, finding) {
		const struct chapter *first =
			chapter_numbered(chronicle, number_in(finding, "first_recording"));

		json_object_set_new(finding, "tags",
				    first ? tags_as_json(first->tags) : json_object());
		json_object_set_new(finding, "tag_values",
				    values_of(g_hash_table_lookup(findings->seen_in,
								  string_in(finding, "key"))));
	}
}
