// SPDX-License-Identifier: MIT
#include "drivers/describe/tags.h"

#include <string.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/record/tag.h"
#include "core/recorder/emit.h"
#include "drivers/describe/describers.h"
#include "drivers/kernel/file.h"
#include "drivers/plan.h"

#define BOM    "\xef\xbb\xbf"
#define BLANKS " \t\r"

struct tag {
	char key[TAG_KEY_MAX + 1];
	char value[TAG_VALUE_MAX + 2];
	const char *path; /* or NULL */
	int path_length;
	const char *variable; /* or NULL */
	const char *problem;  /* why the file gave no value */
};

static struct tag tags[TAGS_MAX];
static unsigned int nr_tags;
static _Atomic bool files_are_read;

#define for_each_tag(each) for (struct tag *each = tags; each < tags + nr_tags; each++)

/* Takes @text without the blanks and quotes around it. Returns what is wrong with it, or NULL. */
static const char *set_value(struct tag *tag, const char *text)
{
	struct buf value = buf_init(tag->value, sizeof(tag->value));
	const char *end = text + strlen(text);

	scan_blanks(&text);
	while (end > text && strchr(BLANKS, end[-1]))
		end--;
	if (end - text >= 2 && (*text == '"' || *text == '\'') && end[-1] == *text) {
		text++;
		end--;
	}
	buf_printf(&value, "%.*s", (int)(end - text), text);
	return buf_full(&value) ? "its value is too long" :
	       value.length	? NULL :
				  "its value is empty";
}

/* Keys become the labels of other tools, so each has one spelling, which all of those take. */
static char key_letter(char c)
{
	if (c >= 'A' && c <= 'Z')
		return (char)(c - 'A' + 'a');
	return (char)(c == '-' || c == '.' ? '_' : c);
}

/* Gives the next tag its key, and moves @text past the equals sign. */
static int take_key(const char **text)
{
	const char *whole = *text;
	size_t length;
	char *key;

	if (nr_tags == TAGS_MAX)
		return misuse("there can be at most %d tags", TAGS_MAX);
	key = tags[nr_tags].key;
	scan_blanks(text);
	length = strcspn(*text, "= \t");
	for (size_t i = 0; i < length && i < TAG_KEY_MAX; i++)
		key[i] = key_letter((*text)[i]);
	*text += length;
	scan_blanks(text);
	if (length > TAG_KEY_MAX || !tag_key_is_valid(key) || !scan_literal(text, "="))
		return misuse("bad tag '%s'\nstart it with KEY=, where a key is a letter and "
			      "up to %d more letters, digits or _",
			      whole, TAG_KEY_MAX - 1);
	for_each_tag(other)
		if (!strcmp(other->key, key))
			return misuse("the tag '%s' is given twice\nremove one of them", key);
	scan_blanks(text);
	return 0;
}

int tag_add(const char *text)
{
	int error = take_key(&text);
	const char *problem = error ? NULL : set_value(&tags[nr_tags], text);

	if (problem)
		return misuse("bad tag '%s': %s\ngive 1 to %d bytes", tags[nr_tags].key, problem,
			      TAG_VALUE_MAX);
	nr_tags += !error;
	return error;
}

/* The colons of sysfs, as in 0000:00:1f.6, are followed by no capitals. */
static bool is_variable(const char *text)
{
	return *text >= 'A' && !text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789")];
}

int tag_add_file(const char *text)
{
	int error = take_key(&text);
	const char *colon = strrchr(text, ':');
	struct tag *tag = &tags[nr_tags];

	if (error)
		return error;
	tag->path = text;
	tag->variable = colon && is_variable(colon + 1) ? colon + 1 : NULL;
	tag->path_length = (int)(tag->variable ? (size_t)(colon - text) : strlen(text));
	if (!tag->path_length)
		return misuse("the tag '%s' names no file\ngive KEY=PATH or KEY=PATH:VARIABLE",
			      tag->key);
	nr_tags++;
	return 0;
}

bool tags_given(void)
{
	return nr_tags;
}

static int take_line(void *context, const char *line)
{
	struct tag *tag = context;

	scan_literal(&line, BOM);
	line += strspn(line, BLANKS);
	if (tag->variable) {
		if (!scan_literal(&line, tag->variable))
			return 0;
		scan_blanks(&line);
		if (!scan_literal(&line, "="))
			return 0;
	} else if (!*line) {
		return 0;
	}
	tag->problem = set_value(tag, line);
	return 1;
}

static void read_file(struct tag *tag)
{
	int found = file_each_line(take_line, tag, "%.*s", tag->path_length, tag->path);

	if (IS_ENABLED(CONFIG_BOOT) && found == -ENOENT && plan.is_init)
		found = file_each_line(take_line, tag, SYSTEM_ROOT "/%.*s", tag->path_length,
				       tag->path);
	if (found <= 0)
		tag->problem = found ? strerror(-found) : "it has no such line";
	if (tag->problem)
		say("going on without the tag '%s', from %s: %s", tag->key, tag->path,
		    tag->problem);
}

void tags_read_files(void)
{
	if (files_are_read)
		return;
	for_each_tag(tag)
		if (tag->path)
			read_file(tag);
	files_are_read = true;
}

/* In a boot, the files are read after the first segment has begun. */
static void emit_new(struct recorder *recorder)
{
	for_each_tag(tag) {
		if ((tag->path && !files_are_read) ||
		    !described_add(&recorder->described, SUBJECT_TAG, tag - tags))
			continue;
		if (tag->problem)
			emit_info(recorder, WARNING_INFO "=the tag '%s' is missing, from %s: %s",
				  tag->key, tag->path, tag->problem);
		else
			emit_info(recorder, TAG_INFO "%s=%s", tag->key, tag->value);
	}
}

const struct describer tag_describer = {
	.begin_segment = emit_new,
	.flush = emit_new,
};
