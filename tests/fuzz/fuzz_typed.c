// SPDX-License-Identifier: MIT
/* What users type: command lines, dates, periods, globs, selectors, and tags with their files. */
#include <assert.h>
#include <glib.h>

#include "core/lib/glob.h"
#include "core/vitals/selector.h"
#include "host/session/date_text.h"
#include "host/session/selection.h"
#include "host/session/timespan.h"
#include "os/stderr.h"

/* To forget the tags of the input before. */
#include "drivers/describe/tags.c" /* NOLINT(bugprone-suspicious-include) */

static const char *output;
static u64 bytes, flush;
static u32 freq;
static bool all;

static const struct option_entry options[] = {
	OPTION(STRING, "o", "output", "SINK", &output, ""),
	OPTION(SIZE, "", "size", "BYTES", &bytes, ""),
	OPTION(TIME, NEWER, "flush", "TIME", &flush, ""),
	OPTION(UINT, "F", "freq", "HZ", &freq, ""),
	OPTION(FLAG, "a", "all-cpus", "", &all, ""),
	OPTION(CALL, "", "tag", "KEY=VALUE", tag_add, ""),
	OPTION(CALL, "", "tag-file", "KEY=PATH", tag_add_file, ""),
	OPTION_END,
};

static void check_command_line(char **words, const char *line_of_file)
{
	guint count = g_strv_length(words);
	g_autofree char **argv = g_memdup2(words, (count + 1) * sizeof(*words));

	memset(tags, 0, sizeof(tags));
	nr_tags = 0;
	assert(options_parse(OPTION_TABLES(options), argv, count % 2) <= (int)count);
	for_each_tag(tag) {
		if (tag->path)
			take_line(tag, line_of_file);
		assert(tag_key_is_valid(tag->key) && !strpbrk(tag->value, "\033\r\n"));
		assert(tag->problem || strlen(tag->value) <= TAG_VALUE_MAX);
	}
}

static void check_word(const char *word, const char *other)
{
	struct recording_choice choice;
	struct vitals_selector selector;
	struct timespan span;
	u64 date, first = NSEC_PER_SEC, last = 2 * NSEC_PER_SEC;
	const char *at = word;

	date_parse(&date, "since", word);
	if (!timespan_parse(&span, word))
		timespan_apply(&span, &first, &last);
	recording_choice_parse(&choice, "recording", word);
	if (!selector_parse(&selector, "", &at, false))
		selector_admits(&selector, 1, other);
	glob_matches_any_case(word, other);
	assert(glob_matches(word, other) == !strcmp(word, other) || strpbrk(word, "*?[\\"));
}

/* Each line of the input is a word. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
	g_auto(GStrv) words = g_strsplit(text, "\n", 2 * TAGS_MAX + 4);

	messages.fd = -1;
	if (!*words)
		return 0;
	check_command_line(words + 1, words[0]);
	check_word(words[0], words[1] ?: "");
	return 0;
}
