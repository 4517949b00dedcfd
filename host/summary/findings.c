// SPDX-License-Identifier: MIT
#include "host/summary/findings.h"

#include <string.h>

#include "host/summary/device_tags.h"
#include "host/symbols/intern.h"
#include "host/views/info_chronicle.h"

DECLARE_REGISTRY(detectors);

const char *const finding_kinds[NR_FINDING_KINDS] = { "crash", "oom",	  "growth", "cpu",
						      "stall", "trigger", "log",    "full" };

const char *findings_printf(struct findings *findings, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return g_string_chunk_insert_const(findings->texts, text);
}

const char *findings_key(struct findings *findings, enum finding_kind kind, const char *key)
{
	return findings_printf(findings, "%s: %s", finding_kinds[kind], key);
}

static void add_repeat(struct finding *known, const struct finding *repeat)
{
	struct finding sum = repeat->weight > known->weight ? *repeat : *known;

	sum.count = known->count + repeat->count;
	sum.first = moment_compare(known->first, repeat->first) <= 0 ? known->first : repeat->first;
	sum.last = moment_compare(known->last, repeat->last) >= 0 ? known->last : repeat->last;
	*known = sum;
}

void findings_add(struct findings *findings, struct finding finding)
{
	struct finding *known;

	finding.count = finding.count ?: 1;
	finding.key = findings_key(findings, finding.kind, finding.key);
	if (!finding.last.time)
		finding.last = finding.first;
	if (selection_has_period() &&
	    !is_asked_for((struct period){ finding.first.date, finding.last.date }))
		return;
	known = g_hash_table_lookup(findings->by_key, finding.key);
	if (known) {
		add_repeat(known, &finding);
	} else if (findings->list->len < FINDINGS_MAX) {
		known = g_memdup2(&finding, sizeof(finding));
		g_hash_table_insert(findings->by_key, (void *)known->key, known);
		g_ptr_array_add(findings->list, known);
	} else {
		findings->left_out++;
	}
	finding_note_tags(findings, &finding);
}

static int by_seriousness(const void *first, const void *second)
{
	const struct finding *a = *(struct finding *const *)first,
			     *b = *(struct finding *const *)second;

	return compare(a->kind, b->kind)		  ?:
		       compare(b->weight, a->weight)	  ?:
		       descending(a->count, b->count)	  ?:
		       moment_compare(a->first, b->first) ?:
							    strcmp(a->key, b->key);
}

void findings_detect(struct findings *findings, struct evidence *evidence)
{
	const struct detector *detector;

	*findings = (struct findings){ evidence, g_hash_table_new(g_str_hash, g_str_equal),
				       g_ptr_array_new_with_free_func(g_free),
				       g_string_chunk_new(4 * KIB) };
	findings->seen_in = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						  (GDestroyNotify)g_ptr_array_unref);
	for (enum finding_kind kind = 0; kind < NR_FINDING_KINDS; kind++)
		for_each_registered(detectors, detector)
			if (detector->kind == kind)
				detector->detect(findings, evidence);
	g_ptr_array_sort(findings->list, by_seriousness);
}

void findings_clear(struct findings *findings)
{
	g_hash_table_unref(findings->by_key);
	g_hash_table_unref(findings->seen_in);
	g_ptr_array_unref(findings->list);
	g_string_chunk_free(findings->texts);
}

static json_t *lines_as_json(const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
	json_t *list = json_array();

	for (char **line = lines; *line; line++)
		json_array_append_new(list, json_string(*line));
	return list;
}

json_t *finding_as_json(const struct finding *finding)
{
	json_t *item = json_pack("{ss ss? ss ss ss}", "kind", finding_kinds[finding->kind], "task",
				 finding->task, "text", finding->text, "next", finding->next, "key",
				 finding->key);

	set_number(item, "count", finding->count);
	set_number(item, "first_date_ns", finding->first.date);
	set_number(item, "last_date_ns", finding->last.date);
	set_number(item, "first_recording", finding->first.recording);
	set_number(item, "first_time_ns", finding->first.time);
	set_number(item, "last_recording", finding->last.recording);
	set_number(item, "last_time_ns", finding->last.time);
	if (finding->stack)
		json_object_update_new(item, json_pack("{ss so}", "signal", finding->signal,
						       "stack", lines_as_json(finding->stack)));
	if (finding->reading)
		json_object_update_new(item, json_pack("{ss sf sf sf}", "reading", finding->reading,
						       "from", finding->from, "to", finding->to,
						       "rate", finding->rate));
	return item;
}
