// SPDX-License-Identifier: MIT
#include "core/lib/option.h"

#include <string.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"

#define HELP_COLUMN 32

enum part {
	NAME,
	LETTER,
	ARGUMENT,
	HELP
};

#define for_each_option(option, tables)                       \
	for (option_tables table = (tables); *table; table++) \
		for (const struct option_entry *option = *table; option->text; option++)

static const char *part(const struct option_entry *option, enum part which)
{
	const char *text = option->text + 1;

	for (unsigned int i = NAME; i < which; i++)
		text += strlen(text) + 1;
	return text;
}

#define is_kind(option, kind) ((option)->text[0] == OPTION_KIND_##kind[0])

bool option_takes_value(const struct option_entry *option)
{
	return *part(option, ARGUMENT);
}

/* A missing option is refused as soon as it is seen, whatever follows. */
bool option_needs_value(const struct option_entry *option)
{
	return option_takes_value(option) && *part(option, ARGUMENT) != '[' &&
	       !is_kind(option, MISSING);
}

bool option_repeats(const struct option_entry *option)
{
	return is_kind(option, CALL);
}

void option_clear(const struct option_entry *option)
{
	if (is_kind(option, FLAG))
		*(bool *)option->target = false;
}

static void put_spelling(struct buf *buf, const struct option_entry *option)
{
	if (*part(option, NAME))
		buf_printf(buf, "--%s", part(option, NAME));
	else
		buf_printf(buf, "-%s", part(option, LETTER));
}

int option_apply(const struct option_entry *option, const char *value)
{
	void *target = (void *)option->target;
	const char *wanted;
	u64 number;
	BUF(name, 40);

	put_spelling(&name, option);
	if (is_kind(option, MISSING))
		return not_built(name.text, part(option, ARGUMENT));
	if (!value && option_needs_value(option))
		return misuse("%s needs a value: %s", name.text, part(option, ARGUMENT));
	if (value && !option_takes_value(option))
		return misuse("%s takes no value", name.text);
	if (is_kind(option, CALL))
		return ((option_fn *)target)(value);

	if (is_kind(option, FLAG)) {
		*(bool *)target = true;
		return 0;
	}
	if (is_kind(option, STRING) || !value) {
		if (is_kind(option, STRING))
			*(const char **)target = value ? value : "";
		return 0;
	}
	if (is_kind(option, SIZE)) {
		wanted = "a size, such as 512K or 16M";
		if (parse_size(value, target))
			return 0;
	} else if (is_kind(option, TIME) || is_kind(option, MSEC)) {
		wanted = "a time, such as 250ms, 10s or 2h";
		if (parse_time(value, is_kind(option, TIME) ? NSEC_PER_SEC : NSEC_PER_MSEC, target))
			return 0;
	} else if (is_kind(option, NUMBER)) {
		wanted = "a whole number";
		if (parse_number(value, target))
			return 0;
	} else {
		wanted = "a whole number below 2^32";
		if (parse_number(value, &number) && number <= UINT32_MAX) {
			*(u32 *)target = number;
			return 0;
		}
	}
	return misuse("bad value '%s' for %s\ngive %s", value, name.text, wanted);
}

const struct option_entry *option_find(option_tables tables, const char *name)
{
	for_each_option(option, tables)
		if (*name && !strcmp(part(option, NAME), name))
			return option;
	return NULL;
}

static bool is_newer(const struct option_entry *option)
{
	return *part(option, LETTER) == *NEWER;
}

static const struct option_entry *find_letter(option_tables tables, char letter)
{
	for_each_option(option, tables)
		if (*part(option, LETTER) == letter && letter != *NEWER)
			return option;
	return NULL;
}

void option_suggest(option_tables tables, struct suggestion *suggestion)
{
	for_each_option(option, tables)
		suggestion_offer(suggestion, part(option, NAME));
}

/* @word is what may be a long name that is mistyped, or lacks a dash. */
static int unknown(option_tables tables, const char *dashes, const char *name, size_t length,
		   const char *word)
{
	BUF(typed, SUGGESTION_MAX);
	BUF(wanted, SUGGESTION_MAX);
	struct suggestion suggestion = { .wanted = wanted.text };

	buf_printf(&typed, "%s%.*s", dashes, (int)length, name);
	buf_add(&wanted, word, strchrnul(word, '=') - word);
	if (wanted.length > 1)
		option_suggest(tables, &suggestion);
	return suggestion_refuse(&suggestion, "option", typed.text, "--", "--help");
}

/* These two apply the word at **@argv, and step past a value that is a word of its own. */

static int parse_long(option_tables tables, char ***argv)
{
	const char *name = **argv + 2, *end = strchrnul(name, '='), *value = *end ? end + 1 : NULL;
	const struct option_entry *found = NULL, *rival = NULL;
	size_t length = end - name;

	for_each_option(option, tables) {
		const char *candidate = part(option, NAME);

		if (!length || strncmp(candidate, name, length) != 0)
			continue;
		if (!found || (!candidate[length] && part(found, NAME)[length])) {
			found = option;
		} else if (is_newer(option) == is_newer(found)) {
			rival = strcmp(candidate, part(found, NAME)) ? option : rival;
		} else if (is_newer(found) && part(found, NAME)[length]) {
			found = option;
			rival = NULL;
		}
	}
	if (!found)
		return unknown(tables, "--", name, length, name);
	if (rival && part(found, NAME)[length])
		return misuse("'--%.*s' could be --%s or --%s\nspell it out", (int)length, name,
			      part(found, NAME), part(rival, NAME));
	if (!value && option_needs_value(found))
		value = *++*argv;
	return option_apply(found, value);
}

static int parse_letters(option_tables tables, char ***argv)
{
	int error = 0;

	for (const char *letter = **argv + 1; *letter && !error; letter++) {
		const struct option_entry *option = find_letter(tables, *letter);

		if (!option)
			return unknown(tables, "-", letter, 1, **argv + 1);
		if (option_takes_value(option) && letter[1])
			return option_apply(option, letter + 1);
		error = option_apply(option, option_needs_value(option) ? *++*argv : NULL);
	}
	return error;
}

int options_parse(option_tables tables, char **argv, bool stop_at_word)
{
	bool only_words = false;
	int nr_words = 0;

	for (char **next = argv; *next; next++) {
		const char *word = *next;
		int error = 0;

		if (only_words || word[0] != '-' || !word[1]) {
			argv[nr_words++] = *next;
			only_words |= stop_at_word;
		} else if (word[1] != '-') {
			error = parse_letters(tables, &next);
		} else if (word[2]) {
			error = parse_long(tables, &next);
		} else {
			only_words = true;
		}
		if (error)
			return error;
	}
	argv[nr_words] = NULL;
	return nr_words;
}

void options_print_help(option_tables tables)
{
	for_each_option(option, tables) {
		const char *letter = is_newer(option) ? "" : part(option, LETTER);
		const char *name = part(option, NAME);
		const char *argument = part(option, ARGUMENT);
		bool has_letter = *letter && find_letter(tables, *letter) == option;
		bool has_name = option_find(tables, name) == option;
		BUF(left, 80);

		if (is_kind(option, MISSING) || (!has_letter && !has_name))
			continue;
		if (has_letter)
			buf_printf(&left, "  -%s%s", letter, has_name ? "," : "");
		if (has_name) {
			buf_pad(&left, strlen("  -x, "));
			buf_printf(&left, "--%s", name);
		}
		if (*argument == '[' && has_name)
			buf_printf(&left, "[=%s", argument + 1);
		else if (*argument)
			buf_printf(&left, " %s", argument);
		print("%-*s  %s\n", HELP_COLUMN - 2, left.text, part(option, HELP));
	}
}
