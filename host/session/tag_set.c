// SPDX-License-Identifier: MIT
#include "host/session/tag_set.h"

#include <stdlib.h>

#include "core/lib/scan.h"
#include "host/symbols/intern.h"

#define LABEL_PREFIX "tag_"

DEFINE_BYTES_KEY(set, sizeof(struct tag_set))

static int by_key(const void *a, const void *b)
{
	return strcmp(((const struct info_line *)a)->key, ((const struct info_line *)b)->key);
}

static const struct tag_set *set_intern(const struct tag_set *set)
{
	static GHashTable *sets;

	sets = sets ?: g_hash_table_new(set_hash, set_equal);
	if (!g_hash_table_contains(sets, set))
		g_hash_table_add(sets, keep(set, sizeof(*set)));
	return g_hash_table_lookup(sets, set);
}

const struct tag_set *session_tags(const struct session *session)
{
	struct tag_set set = {};
	size_t count = 0;

	for (unsigned int i = 0; i < session->info->len && count < TAGS_MAX; i++) {
		const struct info_line *line = &g_array_index(session->info, struct info_line, i);
		const char *key = line->key;

		if (scan_literal(&key, TAG_INFO) && tag_key_is_valid(key) && *line->value &&
		    strlen(line->value) <= TAG_VALUE_MAX &&
		    line->value == session_info(session, line->key))
			set.lines[count++] = (struct info_line){ g_intern_string(key),
								 line->value };
	}
	qsort(set.lines, count, sizeof(*set.lines), by_key);
	return set_intern(&set);
}

json_t *tags_as_json(const struct tag_set *set)
{
	json_t *object = json_object();

	for_each_tag_in(tag, set)
		json_object_set_new(object, tag->key, json_string(tag->value));
	return object;
}

const char *tag_label(const struct info_line *tag)
{
	static const char *const taken[] = { "comm", "cpu", "hostname", "instance", "irq",
					     "name", "pid", "tid",	"zone",	    NULL };
	g_autofree char *label = NULL;

	if (!g_strv_contains(taken, tag->key) && !g_str_has_prefix(tag->key, LABEL_PREFIX))
		return tag->key;
	label = g_strconcat(LABEL_PREFIX, tag->key, NULL);
	return g_intern_string(label);
}
